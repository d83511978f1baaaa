// A leaderboard: a sorted set keeps the players in order as their scores change.
import { createServer } from 'respite';

const redis = await createServer();

await redis.call('ZADD', 'scores', 120, 'ada', 90, 'alan', 150, 'grace');
await redis.call('ZINCRBY', 'scores', 50, 'ada');

console.log(await redis.call('ZRANGE', 'scores', 0, 1, 'REV', 'WITHSCORES')); // [ 'ada', '170', 'grace', '150' ]
console.log(1 + (await redis.call('ZREVRANK', 'scores', 'alan'))); // 3

await redis.close();
