import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

const MAX = '18446744073709551615';
const entry = (id) => [id, ['f', 'v']];

function serverWith(count, config = []) {
  const server = testServer({ config });
  for (let ms = 1; ms <= count; ms++) server.run(`XADD s ${ms} f v`);
  server.effects();
  return server;
}

test('a stream behaves as a sorted array of entries, at every width of ID', () => {
  const { run } = testServer({ config: ['stream-node-max-entries 4'] });
  const part = fc.constantFrom(0n, 1n, 200n, 2n ** 32n, 2n ** 53n - 1n, 2n ** 63n);
  const fields = fc.constantFrom(['f', 'v'], ['f', '7'], ['1', 'x'.repeat(200)], ['f', '', 'g', '-1']);
  const step = fc.record({ kind: fc.nat(9), ms: part, sequence: part, fields, pick: fc.nat(30), other: fc.nat(30) });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      run('DEL s');
      let model = [];
      let last = 0n;
      for (const { kind, ms, sequence, fields, pick, other } of steps) {
        const next = last + (ms << 64n) + sequence + 1n;
        if (kind < 7 && next < 2n ** 128n) {
          last = next;
          const id = `${next >> 64n}-${BigInt.asUintN(64, next)}`;
          expect(run('XADD', 's', id, ...fields)).toBe(id);
          model.push([id, fields]);
        } else if (kind === 7) {
          expect(run(`XTRIM s MAXLEN ${pick}`)).toBe(Math.max(model.length - pick, 0));
          model = model.slice(Math.max(model.length - pick, 0));
        } else if (model.length > 0) {
          expect(run(`XDEL s ${model.splice(pick % model.length, 1)[0][0]}`)).toBe(1);
        }
        const [start, end] = [model[pick % 8]?.[0], model[other]?.[0] ?? '+'];
        const range = model.slice(start ? (pick % 8) + 1 : 0, other + 1);
        expect(run(`XRANGE s ${start ? `(${start}` : '-'} ${end}`)).toEqual(range);
        expect(run(`XREVRANGE s ${end} ${start ? `(${start}` : '-'}`)).toEqual(range.reverse());
        expect(run('XLEN s')).toBe(model.length);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('generated IDs keep rising while the clock stands or goes back, until none is left', () => {
  const { run, time } = testServer();
  const nowMs = time.clock.nowMs();
  expect([run('XADD s * f v'), run('XADD s * f v')]).toEqual([`${nowMs}-0`, `${nowMs}-1`]);
  time.jump(-1000);
  expect(run('XADD s * f v')).toBe(`${nowMs}-2`);
  run(`XADD s ${MAX}-18446744073709551614 f v`);
  expect(run(`XADD s ${MAX}-* f v`)).toBe(`${MAX}-${MAX}`);
  expect(run('XADD s * f v').message).toMatch('exhausted the last possible ID');
});

test('a refused XADD creates no key', () => {
  const { run } = testServer();
  for (const id of ['0-0', '1-2-*', '-', '18446744073709551616']) expect(run(`XADD s ${id} f v`)).toBeInstanceOf(Error);
  expect(run('XADD s NOMKSTREAM * f v')).toBeNull();
  expect(run('EXISTS s')).toBe(0);
});

test('an approximate trim removes whole nodes, and is propagated as the exact trim it came to', () => {
  const { run, effects } = serverWith(35, ['stream-node-max-entries 10']);
  expect(run('XTRIM s MAXLEN ~ 0 LIMIT 15')).toBe(10);
  expect(run('XADD s MINID ~ 25 36-* f v')).toBe('36-0');
  expect(run('XTRIM s MAXLEN ~ 10')).toBe(0);
  expect(effects()).toEqual(['XTRIM s MAXLEN = 25 LIMIT 15', 'XADD s MINID = 21-0 36-0 f v']);
});

test('XREAD takes BLOCK and COUNT in either order', () => {
  const { run } = serverWith(2);
  expect(run('XREAD BLOCK 20 COUNT 1 STREAMS s 0')).toEqual([['s', [entry('1-0')]]]);
  expect(run('XREAD COUNT 1 BLOCK 20 STREAMS s 1')).toEqual([['s', [entry('2-0')]]]);
});

test('every blocked XREAD gets what was added since it began, and nothing else wakes it', () => {
  const { run, connect } = serverWith(2);
  const readers = [connect(), connect()];
  for (const reader of readers) reader.send('XREAD BLOCK 0 STREAMS other s $ $');
  run('XDEL s 1');
  expect(readers[0].read()).toEqual([]);
  for (const line of ['MULTI', 'XADD s 3 f v', 'XADD s 4 f v', 'EXEC']) run(line);
  for (const reader of readers) expect(reader.read()).toEqual([[['s', [entry('3-0'), entry('4-0')]]]]);
});

test('a blocked XREAD of "+" gets only the last of the entries that wake it', () => {
  const { run, connect } = testServer();
  const reader = connect();
  reader.send('XREAD BLOCK 0 STREAMS s +');
  for (const line of ['MULTI', 'XADD s 1 f v', 'XADD s 2 f v', 'EXEC']) run(line);
  expect(reader.read()).toEqual([[['s', [entry('2-0')]]]]);
});

test('a blocking group read answers at once with fewer entries than COUNT', () => {
  const { run } = serverWith(1);
  run('XGROUP CREATE s g 0');
  expect(run('XREADGROUP GROUP g ann COUNT 5 BLOCK 20 STREAMS s >')).toEqual([['s', [entry('1-0')]]]);
});

test('blocked consumers share entries in order of arrival, and hear when their group is gone', () => {
  const { run, connect } = testServer();
  run('XGROUP CREATE s g $ MKSTREAM');
  const [ann, bob] = [connect(), connect()];
  ann.send('XREADGROUP GROUP g ann BLOCK 0 STREAMS s >');
  bob.send('XREADGROUP GROUP g bob BLOCK 0 STREAMS s >');
  run('XADD s 1 f v');
  expect([ann.read(), bob.read()]).toEqual([[[['s', [entry('1-0')]]]], []]);
  run('XGROUP DESTROY s g');
  expect(bob.read()[0].message).toMatch(/^NOGROUP/);
});

test('a blocked consumer hears that its stream is gone, even behind a client that pops its successor', () => {
  const { run, connect } = testServer();
  const [popper, consumer] = [connect(), connect()];
  popper.send('BLPOP s 0');
  run('XGROUP CREATE s g $ MKSTREAM');
  consumer.send('XREADGROUP GROUP g ann BLOCK 0 STREAMS s >');
  for (const line of ['MULTI', 'DEL s', 'RPUSH s x', 'EXEC']) run(line);
  expect(popper.read()).toEqual([['s', 'x']]);
  expect(consumer.read()[0].message).toMatch(/^NOGROUP/);
});

test('replaying the effects gives the same groups, consumers, pending entries and lag', () => {
  const { run, effects, time } = serverWith(8);
  const replica = serverWith(8);
  for (const line of [
    'XGROUP CREATE s g 0',
    'XREADGROUP GROUP g ann COUNT 3 STREAMS s >',
    'XREADGROUP GROUP g bob COUNT 1 NOACK STREAMS s >',
    'XREADGROUP GROUP g cy STREAMS s 0',
    'XDEL s 1',
    'XAUTOCLAIM s g di 0 - COUNT 2',
    'XCLAIM s g ed 0 99 LASTID 5',
    'XCLAIM s g ann 0 7 FORCE RETRYCOUNT 9',
    'XACK s g 3',
  ]) {
    time.jump(10);
    replica.time.jump(10);
    expect(run(line)).not.toBeInstanceOf(Error);
    for (const effect of effects()) replica.run(effect);
  }
  expect(run('XPENDING s g - + 9')).toEqual([
    ['2-0', 'di', 30, 2],
    ['7-0', 'ann', 10, 9],
  ]);
  expect(replica.run('XINFO STREAM s FULL')).toEqual(run('XINFO STREAM s FULL'));
});

test('lag is unknown while a deleted entry lies ahead of the group', () => {
  const { run } = serverWith(4);
  const lag = () => run('XINFO GROUPS s')[0].at(-1);
  run('XGROUP CREATE s g 0');
  run('XREADGROUP GROUP g ann COUNT 1 STREAMS s >');
  expect(lag()).toBe(3);
  run('XDEL s 3');
  expect(lag()).toBeNull();
  run('XGROUP SETID s g $');
  expect(lag()).toBe(0);
});

test('a batch that outgrows the memory to be had ends early, and the next is refused', () => {
  let isRefusing = false;
  const pages = { acquire: (bytes) => (isRefusing ? undefined : Buffer.alloc(bytes)), release: () => {} };
  const { run, client } = testServer({ pages, replays: false });
  // More entries than fit in what a write reserves at its start.
  const added = 25_000;
  client.write('XADD s * f v\r\n'.repeat(added));
  client.readRaw();
  for (let group = 0; group < 20; group++) run(`XGROUP CREATE s ${group} 0`);
  isRefusing = true;
  const read = (group) => run(`XREADGROUP GROUP ${group} ann STREAMS s >`);
  let group = -1;
  let delivered = added;
  while (delivered === added) delivered = read(++group)[0][1].length;
  expect(run(`XPENDING s ${group}`)[0]).toBe(delivered);
  expect(read(group).message).toMatch(/^OOM/);
});

test('a copy has the same contents, and shares nothing with its source', () => {
  const { run } = serverWith(250);
  run('XGROUP CREATE s g 0');
  run('XREADGROUP GROUP g ann COUNT 200 STREAMS s >');
  run('XREADGROUP GROUP g bob STREAMS s >');
  const before = run('XINFO STREAM s FULL COUNT 0');
  run('COPY s twin');
  expect(run('XGROUP DELCONSUMER s g ann')).toBe(200);
  run('DEL s');
  expect(run('XINFO STREAM twin FULL COUNT 0')).toEqual(before);
});

test('a group or consumer called "streams" is not taken for the start of the keys', () => {
  const { run } = testServer();
  expect(run('COMMAND GETKEYS XREADGROUP COUNT 1 GROUP streams streams STREAMS a b > >')).toEqual(['a', 'b']);
  expect(run('COMMAND GETKEYS XREAD junk 3 STREAMS a $')).toEqual(['a']);
});

test('XREAD + gives the last entry that is left, and nothing from an empty stream', () => {
  const { run } = testServer();
  expect(run('XREAD STREAMS s +')).toBeNull();
  run('XGROUP CREATE s g 0 MKSTREAM');
  expect(run('XREAD STREAMS s +')).toBeNull();
  for (const line of ['XADD s 1 f v', 'XADD s 2 f v', 'XDEL s 2']) run(line);
  expect(run('XREAD STREAMS s +')).toEqual([['s', [['1-0', ['f', 'v']]]]]);
});
