// A cache in front of a database: a stampede costs one query, and an invalidation is final.
import { createServer } from 'respite';
import { createCache } from 'respite/toolkit';

const redis = await createServer();
const database = new Map([['42', { name: 'Ada' }]]);
const users = createCache(redis, { name: 'user', ttlMs: 60_000, load: async (id) => database.get(id) });

await Promise.all(Array.from({ length: 100 }, () => users.get('42')));
console.log(users.stats().loads); // 1

database.set('42', { name: 'Ada Lovelace' });
await users.invalidate('42');
console.log(await users.getMany(['42', '43'])); // [ { name: 'Ada Lovelace' }, undefined ]

await redis.close();
