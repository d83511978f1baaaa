import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

/** The reply to a last command that is pipelined behind others, and so runs before any background work. */
function lazyFiguresAfter(client, ...lines: string[]) {
  client.write(`${[...lines, 'INFO memory'].join('\r\n')}\r\n`);
  const info = client.read().at(-1);
  return ['lazyfree_pending_objects', 'lazyfreed_objects'].map((name) => Number(info.match(`${name}:(\\d+)`)[1]));
}

test.each(['DEL big', 'UNLINK big', 'SET big small'])('%s leaves a big value to the background', (line) => {
  const { client, run } = testServer();
  run('SADD', 'big', ...Array.from({ length: 5000 }, (_, i) => `m${i}`));
  expect(lazyFiguresAfter(client, line)).toEqual([1, 0]);
  expect(lazyFiguresAfter(client)).toEqual([0, 1]);
  expect(lazyFiguresAfter(client, 'CONFIG RESETSTAT')).toEqual([0, 0]);
});

test.each([
  ['FLUSHALL', 'no', true],
  ['FLUSHDB SYNC', 'yes', true],
  ['FLUSHALL ASYNC', 'no', false],
  ['FLUSHDB', 'yes', false],
])('%s with lazyfree-lazy-user-flush %s waits for the memory: %s', (line, isLazy, waits) => {
  const { client, run } = testServer({ config: [`lazyfree-lazy-user-flush ${isLazy}`] });
  run('DEBUG POPULATE 5000');
  const [pending, freed] = lazyFiguresAfter(client, line);
  expect([pending === 0, pending + freed]).toEqual([waits, 5000]);
});

test('a flush that waits keeps no other client waiting, and one in a transaction does not wait', () => {
  const { engine, client, connect, run } = testServer();
  const other = connect();
  run('DEBUG POPULATE 5000');
  engine.background.add = () => {};
  expect([run('FLUSHALL'), other.run('DBSIZE'), other.run(`CLIENT UNBLOCK ${client.id}`)]).toEqual([undefined, 0, 0]);
  expect(['MULTI', 'FLUSHALL', 'EXEC'].map((line) => other.run(line)).at(-1)).toEqual(['OK']);
});
