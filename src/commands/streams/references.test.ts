import { expect, test } from 'vitest';
import { testRecording } from '../../../test/support/recordings.ts';
import { testServer } from '../../../test/support/test-server.ts';

testRecording('core', { only: /^(x|claim|idmp|lag|random-(stream|idmp))/ });
testRecording('core-8.8.load');

/** Entries 1 to 5. Group g has 3 and 4 pending and has yet to read 5; group h has read all, and has 2 and 3 pending. */
function readStream() {
  const server = testServer();
  for (const id of [1, 2, 3, 4, 5]) server.run(`XADD s ${id} f v`);
  for (const line of [
    'XGROUP CREATE s g 0',
    'XGROUP CREATE s h 0',
    'XREADGROUP GROUP g c COUNT 4 STREAMS s >',
    'XREADGROUP GROUP h c STREAMS s >',
    'XACK s g 1 2',
    'XACK s h 1 4 5',
  ])
    server.run(line);
  server.effects();
  return server;
}

test.each([
  ['XDELEX s IDS 3 2 2 9', [1, -1, -1], ['XDEL s 2-0']],
  ['XDELEX s DELREF IDS 2 3 4', [1, 1], ['XACK s g 3-0 4-0', 'XACK s h 3-0', 'XDEL s 3-0 4-0']],
  ['XDELEX s ACKED IDS 3 1 2 5', [1, 2, 2], ['XDEL s 1-0']],
  ['XDELEX s ACKED IDS 1 2', [2], []],
  ['XACKDEL s g IDS 2 1 3', [-1, 1], ['XACK s g 3-0', 'XDEL s 3-0']],
  ['XACKDEL s g ACKED IDS 2 3 4', [2, 1], ['XACK s g 3-0 4-0', 'XDEL s 4-0']],
  ['XACKDEL s g DELREF IDS 1 3', [1], ['XACK s g 3-0', 'XACK s h 3-0', 'XDEL s 3-0']],
  ['XTRIM s MAXLEN 2 KEEPREF', 3, ['XTRIM s MAXLEN 2']],
  ['XTRIM s MINID 3 DELREF', 2, ['XACK s h 2-0', 'XTRIM s MAXLEN 3']],
  ['XTRIM s MAXLEN ~ 4 DELREF', 1, ['XTRIM s MAXLEN 4']],
  ['XTRIM s MAXLEN 0 ACKED', 1, ['XTRIM s MAXLEN 4']],
  ['XADD s ACKED MAXLEN 0 6 f v', '6-0', ['XADD s 6-0 f v', 'XTRIM s MAXLEN 5']],
])('%s answers %j, and is propagated in commands that Redis 7.0 has', (line, reply, expected) => {
  const { run, effects } = readStream();
  expect(run(line)).toEqual(reply);
  expect(effects().filter((effect) => effect !== 'MULTI' && effect !== 'EXEC')).toEqual(expected);
});

test('a trim of acknowledged entries passes over pending ones', () => {
  const { run, effects } = readStream();
  run('XACK s g 4');
  expect(run('XTRIM s MAXLEN 0 ACKED')).toBe(2);
  expect((run('XRANGE s - +') as string[][]).map(([id]) => id)).toEqual(['2-0', '3-0', '5-0']);
  expect(effects().slice(-4, -1)).toEqual([
    'XDEL s 4-0',
    'XTRIM s MAXLEN 3',
    'XSETID s 5-0 maxdeletedid 0-0 maxdeletedid 0-1',
  ]);
  run('XSETID s 5-0 MAXDELETEDID 4-0');
  run('XSETID s 5-0 maxdeletedid 0-0 maxdeletedid 0-1');
  expect(run('XINFO STREAM s')).toEqual(expect.arrayContaining(['max-deleted-entry-id', '0-0']));
});

test("a group's lag leaves out what was trimmed, and is never negative", () => {
  const { run } = readStream();
  const lags = () => (run('XINFO GROUPS s') as number[][]).map((fields) => fields.at(-1));
  run('XGROUP SETID s g 1 ENTRIESREAD 1');
  run('XTRIM s MAXLEN 1');
  expect(lags()).toEqual([1, 0]);
  run('XGROUP SETID s g 5 ENTRIESREAD 50');
  expect(lags()).toEqual([0, 0]);
  run('XSETID s 5 ENTRIESADDED 1');
  expect(lags()).toEqual([0, 0]);
});
