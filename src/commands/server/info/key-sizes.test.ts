import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';

const linesOf = (run) => String(run('INFO keysizes')).trim().split('\r\n').slice(1);

test('keys are counted by type, in bins that start at a power of two', () => {
  const { run } = testServer();
  run('MSET', 'a', '', 'b', -100, 'c', '1234567', 'd', 'x'.repeat(2048));
  for (const line of ['RPUSH l 1 2 3', 'SADD s 1', 'ZADD z 1 a 2 b', 'XADD x * f v', 'SELECT 2', 'HSET h f v'])
    run(line);
  expect(linesOf(run)).toEqual([
    'db0_distrib_strings_sizes:0=1,4=2,2K=1',
    'db0_distrib_lists_items:2=1',
    'db0_distrib_sets_items:1=1',
    'db0_distrib_zsets_items:2=1',
    'db2_distrib_hashes_items:1=1',
  ]);
});

test('the counts follow a key that is opened twice, overwritten, moved or expired', () => {
  const { run, time } = testServer();
  for (const line of ['RPUSH l 1 2 3 4', 'LMOVE l l LEFT RIGHT', 'SADD s a', 'SET s abc PX 5', 'SWAPDB 0 1']) run(line);
  expect(linesOf(run)).toEqual(['db1_distrib_strings_sizes:2=1', 'db1_distrib_lists_items:4=1']);
  time.advance(1000);
  for (const line of ['SELECT 1', 'MOVE l 3']) run(line);
  expect(linesOf(run)).toEqual(['db3_distrib_lists_items:4=1']);
});

test('histograms of memory can be switched off while the server runs, but not on', () => {
  const { run } = testServer({ config: ['key-memory-histograms yes'] });
  run('DEBUG KEYSIZES-HIST-ASSERT 1');
  for (let i = 0; i < 600; i++) run('HSET', 'h', `field${i}`, 'x'.repeat(100));
  expect(linesOf(run)).toEqual(['db0_distrib_hashes_items:512=1', 'db0_distrib_hashes_sizes:64K=1']);
  expect(run('CONFIG SET key-memory-histograms no')).toBe('OK');
  expect(linesOf(run)).toEqual(['db0_distrib_hashes_items:512=1']);
  expect(String(run('CONFIG SET key-memory-histograms yes'))).toContain('cannot be enabled at runtime');
});
