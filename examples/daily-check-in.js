// Daily check-ins: a bitmap holds a user's month in four bytes.
import { createServer } from 'respite';

const redis = await createServer();
const key = 'check-ins:ada:2025-03';

for (const day of [1, 2, 5, 6, 7]) await redis.call('SETBIT', key, day - 1, 1);
console.log(await redis.call('BITCOUNT', key)); // 5

// The days so far, read as one number, end in as many ones as the streak is long.
const today = 7;
const [days] = await redis.call('BITFIELD', key, 'GET', `u${today}`, 0);
console.log(days.toString(2).match(/1*$/)[0].length); // 3

await redis.close();
