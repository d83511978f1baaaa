import { expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { CommandFormat } from '../../rdb/command-format.ts';
import { Random } from '../../structures/random.ts';

type Run = ReturnType<typeof testServer>['run'];

function withPending(count: number) {
  const server = testServer();
  for (let id = 1; id <= count; id++) server.run(`XADD s ${id} f v`);
  server.run('XGROUP CREATE s g 0');
  server.run('XREADGROUP GROUP g first STREAMS s >');
  return server;
}

function claimedIds(run: Run, options: string, key = 's'): number[] {
  const reply = run(`XREADGROUP GROUP g second ${options} STREAMS ${key} >`) as [string, string[][]][] | null;
  return reply?.[0][1].map(([id]) => Number.parseInt(id, 10)) ?? [];
}

test('CLAIM gives released entries, then idle ones, then new ones, with their idle time and deliveries', () => {
  const { run, time } = withPending(3);
  run('XCLAIM s g first 0 2 IDLE 500 JUSTID');
  run('XNACK s g SILENT IDS 1 3');
  run('XADD s 4 f v');
  expect(run('XREADGROUP GROUP g second CLAIM 100 STREAMS s >')).toEqual([
    [
      's',
      [
        ['3-0', ['f', 'v'], time.clock.nowMs(), 0],
        ['2-0', ['f', 'v'], 500, 1],
        ['4-0', ['f', 'v'], 0, 0],
      ],
    ],
  ]);
});

test('CLAIM goes by delivery time, and by arrival among equals, whatever order the times were set in', () => {
  const random = new Random(1, 2, 3);
  const { run, time } = withPending(200);
  let model = Array.from({ length: 200 }, (_, i) => ({ id: i + 1, atMs: time.clock.nowMs() }));
  const deliver = (id: number, atMs: number) => {
    model = [...model.filter((entry) => entry.id !== id), { id, atMs }].sort((a, b) => a.atMs - b.atMs);
  };
  for (let round = 0; round < 40; round++) {
    for (let i = random.below(30); i > 0; i--) {
      const [id, atMs] = [1 + random.below(200), time.clock.nowMs() - random.below(20)];
      run(`XCLAIM s g first 0 ${id} TIME ${atMs}`);
      deliver(id, atMs);
    }
    const expected = model.slice(0, 1 + random.below(60)).map(({ id }) => id);
    expect(claimedIds(run, `CLAIM 0 COUNT ${expected.length}`)).toEqual(expected);
    for (const id of expected) deliver(id, time.clock.nowMs());
  }
});

test('a blocked CLAIM is served when an entry becomes idle, or is released', () => {
  const { run, connect, time } = withPending(2);
  const waiter = connect();
  const served = () => JSON.stringify(waiter.read());
  run('XDEL s 1');
  waiter.send('XREADGROUP GROUP g second BLOCK 0 CLAIM 1000 STREAMS s >');
  time.advance(900);
  expect(served()).toBe('[]');
  time.advance(200);
  expect(served()).toContain('2-0');
  waiter.send('XREADGROUP GROUP g third BLOCK 0 CLAIM 1000 STREAMS s >');
  expect(served()).toBe('[]');
  run('XNACK s g FAIL IDS 1 2');
  expect(served()).toContain('2-0');
});

test('claiming a released entry that was deleted drops it, and makes no consumer on a replica', () => {
  const { run, effects } = withPending(1);
  for (const line of ['XNACK s g FAIL IDS 1 1', 'XDEL s 1']) run(line);
  expect(run('XAUTOCLAIM s g first 0 0')).toEqual(['0-0', [], ['1-0']]);
  expect(effects().at(-1)).toBe('XACK s g 1-0');
});

test('the order of releases survives a dump, a copy and a rewrite as commands', () => {
  const { run, engine } = withPending(4);
  run('XNACK s g FAIL IDS 3 3 1 4');
  run('COPY s copy');
  const [loaded, rewritten] = [testServer({ replays: false }), testServer()];
  load(loaded.engine, save(engine));
  rewritten.client.write(save(engine, new CommandFormat()));
  expect(rewritten.client.read().filter((reply) => reply instanceof Error)).toEqual([]);
  for (const server of [loaded, rewritten])
    for (const key of ['s', 'copy']) expect(claimedIds(server.run, 'CLAIM 5000', key)).toEqual([3, 1, 4]);
});

test('a file has version 14 only while an entry is released', () => {
  const { run, engine } = withPending(2);
  const versionAfter = (line: string) => {
    expect(run(line)).not.toBeInstanceOf(Error);
    return Number(save(engine).toString('latin1', 5, 9));
  };
  const lines = ['XNACK s g FAIL IDS 1 1', 'XACK s g 1', 'XNACK s g FAIL IDS 1 2', 'RENAME s t', 'COPY t u'];
  expect(lines.map(versionAfter)).toEqual([14, 10, 14, 14, 14]);
  expect(['XGROUP DESTROY t g', 'XCFGSET t IDMP-MAXSIZE 1', 'SET u v', 'DEL t'].map(versionAfter)).toEqual([
    14, 14, 13, 10,
  ]);
});
