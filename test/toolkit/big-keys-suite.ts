import { expect, test } from 'vitest';
import { deleteInBatches, findBigKeys } from '../../src/toolkit/index.ts';
import { call, timeoutMs, uniqueName } from './fixtures.ts';

export function bigKeysSuite(client) {
  test('finds big keys of each type on every master, and deletes them in batches', async () => {
    const name = uniqueName();
    const members = Array.from({ length: 150 }, (_, n) => String(n));
    const pairs = members.flatMap((member) => [member, member]);
    const fill = (command, type, ...args) => call(client(), command, `${name}:${type}`, ...args);
    await fill('rpush', 'list', ...members);
    await fill('sadd', 'set', ...members);
    await fill('hset', 'hash', ...pairs);
    await fill('zadd', 'zset', ...pairs);
    await Promise.all(members.map((member) => fill('xadd', 'stream', '*', 'n', member)));
    await fill('set', 'string', 'x'.repeat(200_000));
    await fill('set', 'small', 'x'.repeat(200));

    const options = { match: `${name}:*`, minElements: 150, minBytes: 100_000, timeoutMs };
    const found = await findBigKeys(client(), options);
    expect(found.map(({ key, type, length }) => [key === `${name}:${type}` && type, length]).sort()).toEqual(
      ['hash', 'list', 'set', 'stream', 'string', 'zset'].map((type) => [type, type === 'string' ? 200_000 : 150]),
    );
    expect(await findBigKeys(client(), { ...options, limit: 1 })).toMatchObject([{ type: 'string' }]);

    for (const { key, type } of found) {
      expect(await deleteInBatches(client(), key, { batchSize: 40, timeoutMs })).toBe(type === 'string' ? 1 : 150);
      expect(await call(client(), 'exists', key)).toBe(0);
    }
    expect(await deleteInBatches(client(), `${name}:list`, { timeoutMs })).toBe(0);
  });
}
