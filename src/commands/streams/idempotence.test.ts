import { expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Args } from '../../protocol/args.ts';
import { CommandFormat } from '../../rdb/command-format.ts';
import { MessageNamer } from '../../values/stream/message-namer.ts';

type Run = ReturnType<typeof testServer>['run'];

function tracked(run: Run, key = 's'): [producers: unknown, messages: unknown] {
  const fields = run(`XINFO STREAM ${key}`) as unknown[];
  return [fields[fields.indexOf('pids-tracked') + 1], fields[fields.indexOf('iids-tracked') + 1]];
}

test('a retry gets the first ID and has no effect, until its time is up', () => {
  const { run, time, effects } = testServer();
  const id = run('XADD s IDMP p i * f v');
  expect(effects()).toEqual(['MULTI', `XADD s ${id} f v`, `XIDMPRECORD s p i ${id}`, 'EXEC']);
  time.jump(99_999);
  expect(run('XADD s IDMP p i * f other')).toBe(id);
  expect(effects()).toEqual([]);
  time.jump(1);
  expect(run('XADD s IDMP p i * f v')).not.toBe(id);
  expect([run('XLEN s'), tracked(run)]).toEqual([2, [1, 1]]);
});

test('each producer keeps its own newest messages', () => {
  const { run } = testServer({ config: ['stream-idmp-maxsize 2'] });
  const ids = ['p a', 'q a', 'p b', 'p c'].map((names) => run(`XADD s IDMP ${names} * f v`));
  expect(['q a', 'p b', 'p a'].map((names) => ids.indexOf(run(`XADD s IDMP ${names} * f v`)))).toEqual([1, 2, -1]);
});

test('old messages go in the background, wherever their stream has moved', () => {
  const { run, time } = testServer();
  for (let i = 0; i < 600; i++) run(`XADD s IDMP p${i % 7} ${i} * f v`);
  time.advance(50_000);
  for (const line of ['XADD s IDMP late i * f v', 'COPY s copy', 'RENAME s t', 'MOVE t 1', 'SWAPDB 1 2']) run(line);
  time.advance(50_200);
  expect(tracked(run, 'copy')).toEqual([1, 1]);
  time.advance(50_000);
  run('SELECT 2');
  expect(tracked(run, 't')).toEqual([0, 0]);
});

test('messages survive a dump and a rewrite as commands, even those whose entry has gone', () => {
  const { run, engine } = testServer();
  const lines = ['XADD s IDMP p i * f v', 'XADD s IDMPAUTO q * a 1 b 2'];
  const ids = lines.map((line) => run(line));
  run(`XDEL s ${ids[0]}`);
  const [loaded, rewritten] = [testServer({ replays: false }), testServer({ replays: false })];
  expect(load(loaded.engine, save(engine)).version).toBe(13);
  const link = rewritten.connect();
  link.connection.client.kind = 'master';
  link.write(save(engine, new CommandFormat()));
  for (const server of [loaded, rewritten]) expect(lines.map((line) => server.run(line))).toEqual(ids);
});

test("Redis's own effects add each entry once, whatever this server remembers", () => {
  const { run, connect } = testServer();
  const link = connect();
  link.connection.client.kind = 'master';
  for (const line of ['IDMP p i 1-1', 'IDMP p i *', 'IDMP p i 2-1', 'IDMP p forgotten *'])
    link.send(`XADD s ${line} f v`);
  expect(run('XLEN s')).toBe(2);
});

test("a message's automatic name ignores the order of fields, and nothing else", () => {
  const namer = new MessageNamer();
  const nameOf = (...words: string[]) => namer.nameOf(Args.of(words), 0).toString();
  expect(nameOf('a', '1', 'b', '2')).toBe(nameOf('b', '2', 'a', '1'));
  const messages = [
    ['a', '2', 'b', '1'],
    ['a', '1', 'b', '2'],
    ['a1', ''],
    ['', 'a1'],
    ['a', '\x001'],
    ['a', '1', 'a', '1'],
  ];
  for (let i = 0; i < 20_000; i++) messages.push(['a', `${i}`]);
  expect(new Set(messages.map((words) => nameOf(...words))).size).toBe(messages.length);
  // Saved names must go on matching.
  expect(Buffer.from(nameOf('field', 'value'), 'latin1').toString('hex')).toMatchInlineSnapshot(
    `"99116b95901035deda0d7a7363dce426"`,
  );
});
