import { expect, onTestFinished, test } from 'vitest';
import { load, save } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { Random } from '../../structures/random.ts';
import { startCluster } from '../../testing/index.ts';

test('the label index agrees with the keys, whatever happens to them', () => {
  const { run, time, engine } = testServer();
  const random = new Random(1, 5, 9);
  const key = () => `k${random.below(8)}`;
  const labels = () => `LABELS a ${random.below(2)} b ${random.below(2)}`;
  const steps = [
    ...Array.from({ length: 4 }, () => () => run(`TS.CREATE ${key()} ${labels()}`)),
    () => run(`TS.ALTER ${key()} ${labels()}`),
    () => run(`${['RENAME', 'COPY'][random.below(2)]} ${key()} ${key()}`),
    () => run('RESTORE', key(), 0, (run('DUMP', key()) as string) ?? '', 'REPLACE'),
    () => run([`MOVE ${key()} 1`, `SET ${key()} v`, `UNLINK ${key()}`, `PEXPIRE ${key()} 2`][random.below(4)]),
    () => run(['SWAPDB 0 1', 'SELECT 0', 'SELECT 1', 'FLUSHDB ASYNC'][random.below(4)]),
  ];
  const labelled = (ask: typeof run) =>
    (ask('KEYS *') as string[]).filter((name) => String(ask('TS.INFO', name)).includes('labels,a,1,b,0')).sort();
  for (let i = 0; i < 400; i++) {
    steps[random.below(steps.length)]();
    time.advance(1);
    expect(run('TS.QUERYINDEX a=1 b=0')).toEqual(labelled(run));
  }
  run('SELECT 0');
  run('TS.CREATE last LABELS a 1 b 0');
  const restarted = testServer({ replays: false });
  load(restarted.engine, save(engine));
  expect(restarted.run('TS.QUERYINDEX a=1 b!=1')).toEqual(labelled(run));
});

test('queries by label show a user nothing of the keys that it may not read', () => {
  const { run, connect } = testServer();
  run('TS.ADD open 1 1 LABELS a b c d');
  run('TS.ADD secret 1 2 LABELS a b hidden e');
  run('ACL SETUSER reader on nopass +@timeseries +eval %R~open %W~secret');
  const reader = connect();
  reader.run('AUTH reader x');
  expect(reader.run('TS.QUERYINDEX a=b')).toEqual(['open']);
  expect(reader.run('EVAL', "return redis.call('TS.QUERYINDEX', 'a=b')", 0)).toEqual(['open']);
  expect(reader.run('TS.QUERYLABELS LABELS')).toEqual(['a', 'c']);
  expect(reader.run('TS.MGET FILTER c=d')).toEqual([['open', [], [1, '1']]]);
  for (const line of ['TS.MGET FILTER a=b', 'TS.MRANGE - + FILTER a=b GROUPBY a REDUCE sum'])
    expect(String(reader.run(line))).toContain("doesn't have read permission");
});

test('labels may be named like options, and are limited in number', () => {
  const { run } = testServer();
  run('TS.CREATE k LABELS encoding utf8 timestamp local IGNORE 5 1');
  expect(run('TS.QUERYLABELS LABELS')).toEqual(['encoding', 'timestamp']);
  expect(String(run('TS.CREATE j LABELS a'))).toContain("Couldn't parse LABELS");
  expect(String(run('TS.CREATE', 'j', 'LABELS', ...Array(20_002).fill('a')))).toContain('at most 10000 labels');
});

test('in a cluster a rule stays within one slot', async () => {
  const cluster = await startCluster({ masters: 1, replicas: 0 });
  onTestFinished(() => cluster.close());
  const [node] = cluster.nodes;
  await node.call('CONFIG', 'SET', 'ts-compaction-policy', 'max:1s:0s');
  await expect(node.call('TS.ADD', 'plain', 1, 1)).rejects.toThrow('hash tag');
  await node.call('TS.ADD', '{a}', 1, 1, 'LABELS', 'x', 'y');
  await node.call('TS.CREATE', 'b');
  await expect(node.call('TS.CREATERULE', '{a}', 'b', 'AGGREGATION', 'sum', 5)).rejects.toThrow('CROSSSLOT');
  expect(await node.call('TS.QUERYINDEX', 'x=y')).toEqual(['{a}', '{a}_MAX_1000']);
});
