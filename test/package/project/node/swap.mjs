// Outside a test runner. No client of the swap quits, and the process must end, but not before the timeout's reply.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { Redis as RealRedis } from 'ioredis';
import { createServer } from 'respite';
import Redis, { Cluster } from 'respite/ioredis';

const require = createRequire(import.meta.url);
assert.equal(require('respite/ioredis'), Redis);

const server = await createServer();
const real = new RealRedis(server.url);
await real.set('key', 'real');
await new Redis(server.url).set('key', 'swapped');
assert.equal(await server.call('GET', 'key'), 'real');
await real.quit();
await server.close();
assert.equal(Object.keys(require.cache).filter((path) => path.endsWith('server.cjs')).length, 1);

await new Cluster([7000]).subscribe('news');
new Redis().blpop('nothing', 0);
console.log(await new Redis().blpop('nothing', 0.1));
