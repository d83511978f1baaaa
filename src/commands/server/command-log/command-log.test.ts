import { expect, test } from 'vitest';
import { testRecording } from '../../../../test/support/recordings.ts';
import { infoField, testServer } from '../../../../test/support/test-server.ts';

testRecording('valkey', { only: /^(commandlog|client-capa)/ });

const entriesOf = (reply) => reply.map(([, , amount, words]) => [amount, ...words]);

test('large requests and large replies have a log each, with their bytes', () => {
  const { run } = testServer({ config: ['commandlog-request-larger-than 100', 'commandlog-reply-larger-than 100'] });
  const value = 'x'.repeat(100);
  run('SET', 'k', value);
  run('GET k');
  run('EVAL', "redis.call('get', 'k')", 0);
  run('CONFIG SET commandlog-reply-larger-than -1');
  expect(entriesOf(run('COMMANDLOG GET -1 large-request'))).toEqual([[128, 'SET', 'k', value]]);
  expect(entriesOf(run('COMMANDLOG GET 5 LARGE-REPLY'))).toEqual([[108, 'GET', 'k']]);
  expect([run('COMMANDLOG RESET large-reply'), run('COMMANDLOG LEN large-reply')]).toEqual(['OK', 0]);
  expect(run('COMMANDLOG LEN large-request')).toBe(1);
});

test("the slow log is COMMANDLOG's third, and keeps as much of a command as its settings say", () => {
  const { run } = testServer({
    config: ['commandlog-execution-slower-than 0', 'slowlog-entry-max-argc 3', 'slowlog-entry-max-string-len 4'],
  });
  run('SADD abcdef a b');
  expect(entriesOf(run('COMMANDLOG GET 1 slow'))).toEqual([
    [0, 'SADD', 'abcd... (2 more bytes)', '... (2 more arguments)'],
  ]);
  expect([run('SLOWLOG LEN'), infoField(run, 'slowlog_commands_count')]).toEqual([2, '3']);
});
