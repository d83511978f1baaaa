import { once } from 'node:events';
import { expect, test } from 'vitest';
import { createLocks, LockBusyError, LockLostError } from '../../src/toolkit/index.ts';
import { keysOfLock } from '../../src/toolkit/locks/lock-node.ts';
import { call, timeoutMs, uniqueName } from './fixtures.ts';

const patient = { ttlMs: 60_000, waitMs: 45_000 };

export function lockSuite(client) {
  const open = () => createLocks(client(), { timeoutMs });

  test('holders take turns, with rising tokens', async () => {
    const name = uniqueName();
    const tokens = [];
    const increment = async ({ token }) => {
      tokens.push(token);
      await call(client(), 'set', name, Number(await call(client(), 'get', name)) + 1);
    };
    await Promise.all(Array.from({ length: 6 }, () => open().withLock(name, patient, increment)));
    expect(await call(client(), 'get', name)).toBe('6');
    expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
    expect(tokens.every(Number.isSafeInteger)).toBe(true);
  });

  test('a held lock is busy, and an error in the work frees it', async () => {
    const name = uniqueName();
    const work = async () => {
      await expect(open().acquire(name, { waitMs: 20 })).rejects.toThrow(LockBusyError);
      throw new RangeError('work failed');
    };
    await expect(open().withLock(name, patient, work)).rejects.toThrow(RangeError);
    expect(await open().withLock(name, {}, () => 'free')).toBe('free');
  });

  test("a holder that lost its lock hears of it, and leaves the next holder's alone", async () => {
    const name = uniqueName();
    const first = await open().acquire(name, patient);
    await call(client(), 'del', keysOfLock(name)[0]);
    await using second = await open().acquire(name, patient);
    await expect(first.release()).rejects.toThrow(LockLostError);
    await expect(open().acquire(name)).rejects.toThrow(LockBusyError);
    expect(second.token).toBeGreaterThan(first.token);
  });

  test('the watchdog aborts the work when the lock is taken from it', async () => {
    const name = uniqueName();
    const work = async ({ signal }) => {
      await Promise.all([once(signal, 'abort'), call(client(), 'set', keysOfLock(name)[0], 'another')]);
    };
    await expect(open().withLock(name, { ...patient, ttlMs: 600 }, work)).rejects.toThrow(LockLostError);
    expect(await call(client(), 'pttl', keysOfLock(name)[0])).toBe(-1);
  });

  test('tokens keep rising after their counter is lost', async () => {
    const name = uniqueName();
    const take = () => open().withLock(name, patient, ({ token }) => token);
    const before = await take();
    expect(await call(client(), 'pttl', keysOfLock(name)[1])).toBe(-1);
    await call(client(), 'del', keysOfLock(name)[1]);
    expect(await take()).toBeGreaterThan(before);
  });
}
