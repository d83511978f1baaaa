// Checked by tsc and never run: what a user's editor accepts, infers and refuses.
import type { Cluster, Redis } from 'ioredis';
import { createClient, createClientPool, createCluster, createSentinel } from 'redis';
import { createClient as createOldestClient } from 'redis-oldest';
import { expectTypeOf } from 'vitest';
import type { EmbeddedServer } from '../../src/index.ts';
import { createCache, createDelayQueue, createLocks, type Delivery } from '../../src/toolkit/index.ts';

interface User {
  name: string;
}
declare const redis: Redis;
declare const others: [Cluster, EmbeddedServer];
declare function findUser(id: string): Promise<User | undefined>;

const locks = createLocks([redis, ...others, createClient(), createClientPool(), createCluster({ rootNodes: [] })]);
createLocks(createSentinel({ name: 'main', sentinelRootNodes: [] }));
createLocks(createOldestClient());
// @ts-expect-error: the client was not awaited.
createLocks(createClient().connect());
expectTypeOf(locks.withLock('l', {}, async ({ token }) => token)).toEqualTypeOf<Promise<number>>();

const users = createCache(redis, { name: 'user', ttlMs: 1, load: (id) => findUser(id) });
expectTypeOf(users.get('1')).toEqualTypeOf<Promise<User | undefined>>();
// @ts-expect-error: without a way to write the source there is no set.
users.set('1', { name: 'Ada' });

const through = createCache(redis, {
  name: 'user',
  ttlMs: 1,
  load: (id) => findUser(id),
  write: (_id, user) => expectTypeOf(user).toEqualTypeOf<User>(),
});
// @ts-expect-error: not a User.
through.set('1', undefined);

createCache(redis, {
  name: 'user',
  ttlMs: 1,
  load: (id) => findUser(id),
  writeBack: { write: ([{ value }]) => expectTypeOf(value).toEqualTypeOf<User>() },
}).flush();

createDelayQueue<User>(redis, { name: 'mail' }).consume((_user, delivery: Delivery) => delivery.id);
// @ts-expect-error: not a User.
createDelayQueue<User>(redis, { name: 'mail' }).consume((_user, { reschedule }) => reschedule({ payload: 1 }));
createDelayQueue<User>(redis, { name: 'mail' }).consume((user) => expectTypeOf(user).toEqualTypeOf<User>());
