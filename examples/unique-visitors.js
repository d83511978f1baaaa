// Unique visitors: a HyperLogLog counts any number of them in 12 kB, with an error of about 1%.
import { createServer } from 'respite';

const redis = await createServer();
const visitors = (from, to) => Array.from({ length: to - from }, (_, n) => `visitor-${from + n}`);
const thousands = (count) => Math.round(count / 1000);

await redis.call('PFADD', 'visitors:monday', ...visitors(0, 6000));
await redis.call('PFADD', 'visitors:tuesday', ...visitors(4000, 10_000));

console.log(thousands(await redis.call('PFCOUNT', 'visitors:monday'))); // 6
console.log(thousands(await redis.call('PFCOUNT', 'visitors:monday', 'visitors:tuesday'))); // 10

await redis.close();
