import { fork } from 'node:child_process';
import { on } from 'node:events';
import type { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  createCache,
  createDelayQueue,
  createLocks,
  LockBusyError,
  RedisUnreachableError,
} from '../../src/toolkit/index.ts';
import { keysOfLock } from '../../src/toolkit/locks/lock-node.ts';
import { describeWithRedis } from '../support/interop.ts';
import { REDIS, RESPITE } from '../support/server-process.ts';
import { standalone } from './deployments.ts';
import { timeoutMs, uniqueName, until } from './fixtures.ts';

function acrossProcesses(executable) {
  const children = [];
  let deployment: Awaited<ReturnType<typeof standalone>>;
  let redis: Redis;
  beforeAll(async () => {
    deployment = await standalone(executable);
    ({ redis } = await deployment.connect('ioredis'));
  });
  afterAll(async () => {
    for (const child of children) child.kill('SIGKILL');
    redis?.disconnect();
    await deployment?.stop();
  });

  async function startActor(lockNodes = []) {
    const ports = [deployment, ...lockNodes].map(({ server }) => String(server.port));
    const child = fork(new URL('actor.js', import.meta.url), ports, { execArgv: [] });
    children.push(child);
    const messages = on(child, 'message');
    const next = async () => (await messages.next()).value[0];
    await next();
    const ask = (message) => {
      child.send(message);
      return next();
    };
    return {
      next,
      play: (role, ...args) => ask({ role, args }),
      goOn: () => ask({}),
      kill: (signal) => child.kill(signal),
    };
  }

  const openCache = (name, options) =>
    createCache(redis, { name, ttlMs: 600_000, load: () => 'new', timeoutMs, ...options });

  test('1,000 concurrent misses from 4 processes cause 1 load', async () => {
    const name = uniqueName();
    const actors = await Promise.all([1, 2, 3, 4].map(() => startActor()));
    await Promise.all(actors.map((actor) => actor.play('stampede', name)));
    await redis.lpush(`${name}:finish`, 1);
    const replies = await Promise.all(actors.map((actor) => actor.next()));
    expect(replies.flatMap(({ result }) => result)).toEqual(Array(1000).fill('value'));
    expect(await redis.get(`${name}:loads`)).toBe('1');
  });

  test("another process's slow load cannot store over an invalidation", async () => {
    const [name, actor] = [uniqueName(), await startActor()];
    await actor.play('load', name, 60_000);
    await openCache(name).invalidate('1');
    expect(await actor.goOn()).toEqual({ result: 'old' });
    expect(await openCache(name).get('1')).toBe('new');
  });

  test('a killed loader blocks no one for good', async () => {
    const [name, actor] = [uniqueName(), await startActor()];
    await actor.play('load', name);
    const read = openCache(name).get('1');
    actor.kill('SIGKILL');
    expect(await read).toBe('new');
  });

  test.each(['SIGKILL', 'SIGSTOP'])('a lock passes on, with a higher token, from a holder sent %s', async (signal) => {
    const [name, actor] = [uniqueName(), await startActor()];
    const { place: token } = await actor.play('lock', name);
    actor.kill(signal);
    const locks = createLocks(redis, { timeoutMs });
    await using lock = await locks.acquire(name, { ttlMs: 60_000, waitMs: timeoutMs });
    expect(lock.token).toBeGreaterThan(token);
    if (signal === 'SIGKILL') return;
    actor.kill('SIGCONT');
    expect(await actor.goOn()).toEqual({ result: 'LockLostError' });
    await expect(locks.acquire(name)).rejects.toThrow(LockBusyError);
  });

  test('a flusher killed in the middle of a batch loses nothing', async () => {
    const [name, actor] = [uniqueName(), await startActor()];
    expect(await actor.play('flush', name)).toEqual({ place: 'write' });
    actor.kill('SIGKILL');
    const written = [];
    await using cache = openCache(name, { writeBack: { write: (entries) => written.push(...entries), everyMs: 50 } });
    await until(async () => (await cache.dirtyCount()) === 0);
    expect(written.map(({ id, value }) => id + value)).toEqual(['aA', 'bB', 'cC']);
  });

  test('the job of a killed consumer goes to another', async () => {
    const [name, actor] = [uniqueName(), await startActor()];
    const queue = createDelayQueue(redis, { name, timeoutMs });
    await actor.play('consume', name);
    await queue.add('job');
    await actor.next();
    actor.kill('SIGKILL');
    const seen = [];
    await using _ = queue.consume((payload, { attempt }) => seen.push([payload, attempt]));
    await until(() => seen.length > 0);
    expect(seen).toEqual([['job', 2]]);
  });

  test('Redlock keeps exclusion and rising tokens with 2 of 5 nodes down, and stops at 3', async (context) => {
    const name = uniqueName();
    const nodes = await Promise.all([1, 2, 3, 4, 5].map(() => standalone(executable)));
    const clients = await Promise.all(nodes.map((node) => node.connect('node-redis')));
    context.onTestFinished(() =>
      Promise.all([...clients.map(({ close }) => close()), ...nodes.map(({ stop }) => stop())]),
    );
    // The two nodes that will die are far ahead, as if their clocks were fast.
    for (const { redis } of clients.slice(0, 2)) await redis.set(keysOfLock(name)[1], '8000000000000000');
    await clients[2].redis.set(keysOfLock(name)[0], 'leftover');
    const locks = createLocks(clients.map(({ redis }) => redis));
    const firstToken = await locks.withLock(name, { waitMs: timeoutMs }, ({ token }) => token);
    await clients[2].redis.del(keysOfLock(name)[0]);
    expect(firstToken).toBeGreaterThan(8e15);

    const actors = await Promise.all([1, 2, 3].map(() => startActor(nodes)));
    await Promise.all(nodes.slice(0, 2).map((node) => node.stop()));
    const replies = await Promise.all(actors.map((actor) => actor.play('redlock', name, 5)));
    expect(replies).toEqual(Array(3).fill({ result: null }));
    const log = await redis.lrange(name, 0, -1);
    const tokens = [...new Set(log.map((line) => Number(line.split(' ')[1])))].sort((a, b) => a - b);
    expect(log).toEqual(tokens.flatMap((token) => [`enter ${token}`, `leave ${token}`]));
    expect([tokens.length, tokens[0] > firstToken]).toEqual([15, true]);

    await nodes[2].stop();
    await expect(locks.acquire(name, { ttlMs: 3_600_000 })).rejects.toThrow(RedisUnreachableError);
    for (const { redis } of clients.slice(3)) await until(async () => !(await redis.exists(keysOfLock(name)[0])));
  });
}

describe.concurrent('on respite', () => acrossProcesses(RESPITE));
describeWithRedis('on Redis', () => describe.concurrent('processes', () => acrossProcesses(REDIS)));
