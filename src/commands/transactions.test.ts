import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';

test('EXEC runs the queue and propagates it as one transaction', () => {
  const { run, effects } = testServer();
  run('MULTI');
  expect(run('SET a 1')).toBe('QUEUED');
  run('SET b 2');
  run('GET a');
  expect(run('EXEC')).toEqual(['OK', 'OK', '1']);
  expect(effects()).toEqual(['MULTI', 'SET a 1', 'SET b 2', 'EXEC']);
});

test('a command refused while queueing aborts the transaction', () => {
  const { run } = testServer();
  run('MULTI');
  run('SET a 1');
  run('NOSUCH');
  expect(run('EXEC')).toEqual(new Error('EXECABORT Transaction discarded because of previous errors.'));
  expect(run('GET a')).toBe(null);
});
