// Mutual follows: a set for each user, and the server intersects them.
import { createServer } from 'respite';

const redis = await createServer();

await redis.call('SADD', 'follows:ada', 'charles', 'mary', 'grace');
await redis.call('SADD', 'follows:grace', 'ada', 'mary', 'alan');

// Whom both follow, and whom Ada might like to.
console.log(await redis.call('SINTER', 'follows:ada', 'follows:grace')); // [ 'mary' ]
const suggestions = await redis.call('SDIFF', 'follows:grace', 'follows:ada');
console.log(suggestions.filter((user) => user !== 'ada')); // [ 'alan' ]

await redis.close();
