// A shopping cart: a hash of products and quantities, which two tabs can change at once.
import { createServer } from 'respite';

const redis = await createServer();

await redis.call('HINCRBY', 'cart:ada', 'tea', 1);
await redis.call('HINCRBY', 'cart:ada', 'tea', 2);
await redis.call('HINCRBY', 'cart:ada', 'scones', 4);
console.log(await redis.call('HLEN', 'cart:ada')); // 2

await redis.call('HDEL', 'cart:ada', 'scones');
console.log(await redis.call('HGETALL', 'cart:ada')); // [ 'tea', '3' ]

await redis.close();
