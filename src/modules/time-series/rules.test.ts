import { expect, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';
import { AGGREGATORS } from './aggregators.ts';

function linked() {
  const server = testServer();
  for (const line of ['TS.CREATE k', 'TS.CREATE d', 'TS.CREATERULE k d AGGREGATION sum 10', 'TS.ADD k 1 5'])
    server.run(line);
  return server;
}

test('rules agree with queries under late samples, deletions and a restart', () => {
  const policy = AGGREGATORS.map((name) => `${name}:20m:0m:7m`).join(';');
  const config = [`ts-compaction-policy ${policy}`, 'ts-duplicate-policy last', 'ts-chunk-size-bytes 48'];
  const servers = [testServer({ config }), testServer({ replays: false })];
  const random = new Random(7, 8, 9);
  for (let i = 0; i < 240; i++) {
    if (i === 120) load(servers[1].engine, save(servers[0].engine));
    const time = random.below(4) > 0 ? 3 * i : random.below(3 * i + 1);
    const isDeletion = i > 0 && random.below(12) === 0;
    const line = isDeletion ? `TS.DEL k ${time >> 1} ${(time >> 1) + 45}` : `TS.ADD k ${time} ${random.below(100)}`;
    for (const { run } of servers.slice(0, i < 120 ? 1 : 2)) run(line);
  }
  for (const { run } of servers) {
    run('TS.ADD k 2000 1');
    const numbers = (line: string) => (run(line) as unknown[]).flat().map(Number);
    for (const name of AGGREGATORS) {
      const closed = numbers(`TS.RANGE k - + ALIGN 7 AGGREGATION ${name} 20`).slice(0, -2);
      const compacted = numbers(`TS.RANGE k_${name.toUpperCase()}_20_7 - +`);
      expect(compacted, name).toEqual(closed.map((number) => expect.closeTo(number, 6)));
    }
  }
});

test.each(['DEL d', 'PEXPIRE d 1', 'MOVE d 1', 'COPY other d REPLACE', 'RENAME other d'])(
  'a rule does not write to the next series under its name after %s',
  (line) => {
    const { run, time } = linked();
    run('TS.CREATE other');
    run(line);
    time.advance(5);
    run('TS.CREATE d');
    run('TS.ADD k 11 1');
    expect(run('TS.RANGE d - + LATEST')).toEqual([]);
    expect(run('TS.CREATERULE k d AGGREGATION max 5')).toBe('OK');
  },
);

test('a series that is restored under another name takes no part in the rule, even once renamed', () => {
  const { run } = linked();
  run('RESTORE', 'twin', 0, run('DUMP k') as string);
  run('TS.ADD twin 11 1');
  run('RENAME twin k');
  run('TS.ADD k 21 1');
  expect(run('TS.RANGE d - + LATEST')).toEqual([]);
});

test('a rule moves with both of its keys, with its open bucket', () => {
  const [from, to] = [linked(), testServer()];
  for (const key of ['k', 'd']) to.run('RESTORE', key, 0, from.run('DUMP', key) as string);
  to.run('TS.MADD k 2 1 k 11 1');
  expect(to.run('TS.RANGE d - +')).toEqual([[0, '6']]);
});

test('a write to the destination is seen by WATCH and by subscribers', () => {
  const { run, connect } = linked();
  const [watcher, subscriber] = [connect(), connect()];
  run('CONFIG SET notify-keyspace-events Kd');
  subscriber.run('SUBSCRIBE __keyspace@0__:d');
  watcher.run('WATCH d');
  run('TS.ADD k 11 1');
  expect(subscriber.read()).toEqual([['message', '__keyspace@0__:d', 'ts.add:dest']]);
  expect([watcher.run('MULTI'), watcher.run('EXEC')]).toEqual(['OK', null]);
});

test('TS.DEL is refused where a bucket could not be computed again', () => {
  const { run } = linked();
  run('TS.ALTER k RETENTION 15');
  run('TS.ADD k 20 1');
  expect(String(run('TS.DEL k 6 20'))).toContain('older than retention');
  expect(run('TS.DEL k 10 20')).toBe(1);
});

test.each(['avg', 'avg:0s:1d', 'median:1s:1d', 'avg:1x:1d', 'avg:1s:1s:1s:1s'])(
  'the policy %s is refused',
  (policy) => {
    expect(String(testServer().run('CONFIG', 'SET', 'ts-compaction-policy', policy))).toContain('each rule must be');
  },
);
