import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startCluster, type TestCluster } from '../../src/testing/index.ts';
import { runRespite } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';

const KEYS = 60;
let cluster: TestCluster;

const nameOf = ({ host, port }) => `${host}:${port}`;
const inspect = async (...args) => JSON.parse((await runRespite(['inspect', '-f', 'json', ...args])).stdout);
const status = (...args) => runRespite(['cluster', 'status', ...args]);

beforeAll(async () => {
  cluster = await startCluster({ masters: 3, replicas: 1, config: { appendonly: true } });
  for (let n = 0; n < KEYS; n++) await cluster.masterOf(`k:${n}`).call('SET', `k:${n}`, n);
  await cluster.settled();
});
afterAll(() => cluster.close());

test('inspect covers every master from any node, and says so', async () => {
  const report = await inspect(cluster.replicas[0].url);
  expect(report).toMatchObject({ keys: KEYS, notes: [expect.stringContaining('whole cluster: 3 masters')] });
  expect(report.nodes.map(({ node }) => node).sort()).toEqual(cluster.masters.map(nameOf).sort());
  for (const format of ['table', 'csv', 'html']) {
    const { stdout } = await runRespite(['inspect', '-f', format, cluster.masters[0].url]);
    expect(stdout).toContain('whole cluster');
    expect(stdout).toContain(nameOf(cluster.masters[2]));
  }
});

test('inspect says when it reads one node: by --node, or because the user may not ask for the others', async () => {
  const [node] = cluster.masters;
  const expected = { keys: await node.call('DBSIZE'), notes: [expect.stringContaining('one node of a cluster')] };
  expect(await inspect(node.url, '--node')).toMatchObject(expected);
  await node.call('ACL', 'SETUSER', 'reader', 'on', '>pw', '~*', '+@all', '-cluster');
  expect(await inspect(node.url.replace('//', '//reader:pw@'))).toMatchObject(expected);
});

test("inspect reads the folders of a cluster's nodes, and says if some are missing", async () => {
  const dir = scratchDirectory();
  const copy = async (node) => {
    const [, source] = await node.call('CONFIG', 'GET', 'dir');
    await node.call('CLUSTER', 'SAVECONFIG');
    cpSync(source, join(dir, `${node.port}`), { recursive: true, filter: (path) => !path.includes('lock') });
  };
  const [last, ...others] = cluster.masters;
  for (const node of [...others, ...cluster.replicas]) await copy(node);
  expect((await inspect(dir)).notes).toEqual([expect.stringContaining("Only 2 of the cluster's 3 masters")]);
  await copy(last);
  expect(await inspect(dir)).toMatchObject({ keys: KEYS, notes: [expect.stringContaining('whole cluster')] });
  expect((await inspect(join(dir, `${last.port}`))).notes).toContainEqual(expect.stringContaining('one node'));
});

test('a backup of one node names the masters that it leaves out', async () => {
  const [node, ...others] = cluster.masters;
  const file = join(scratchDirectory(), 'shard.rdb');
  const { stderr, status } = await runRespite(['backup', node.url, file]);
  expect(status).toBe(0);
  expect(stderr.trim().split('too: ')[1].split(', ').sort()).toEqual(others.map(nameOf).sort());
  expect((await inspect(file)).keys).toBe(await node.call('DBSIZE'));
});

test('status lists each master with its replicas', async () => {
  const { stdout, ...rest } = await status(cluster.replicas[0].url);
  expect(rest).toEqual({ status: 0, stderr: '' });
  const first = nameOf(cluster.masterOf('b'));
  expect(stdout).toMatch(new RegExp(`slots\\n${first} +master .* 0-546\\d \\(546\\d\\)\\n\\S+ +replica of ${first} `));
  expect(stdout).toContain(`The cluster is ok: 3 masters, 3 replicas, ${KEYS} keys`);
});

test('a slot on the move is a problem to status, and inspect counts its keys once', async () => {
  const source = cluster.masterOf('k:1');
  const target = cluster.masters.find((node) => node !== source);
  const slot = await source.call('CLUSTER', 'KEYSLOT', 'k:1');
  await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await source.call('CLUSTER', 'MYID'));
  await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await target.call('CLUSTER', 'MYID'));
  onTestFinished(() => Promise.all([source, target].map((node) => node.call('CLUSTER', 'SETSLOT', slot, 'STABLE'))));
  await source.call('MIGRATE', target.host, target.port, 'k:1', 0, 20_000);
  const { stderr, status: exitCode } = await status('-p', source.port);
  expect(exitCode).toBe(1);
  expect(stderr).toContain(`${nameOf(source)} is migrating slot ${slot}.`);
  expect(stderr).toContain(`${nameOf(target)} is importing slot ${slot}.`);
  expect((await inspect(source.url)).keys).toBe(KEYS);
});

test('a master that is down fails both status and inspect, by name', async () => {
  const pair = await startCluster({ masters: 2, replicas: 0 });
  onTestFinished(() => pair.close());
  const [down, up] = pair.masters;
  const name = nameOf(down);
  await down.crash();
  await up.call('CLUSTER', 'DELSLOTS', 16_383);
  const result = await status(name, nameOf(up));
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining('master (down)') });
  expect(result.stderr).toContain(`${name} could not be asked`);
  expect(result.stderr).toContain('No master has 1 slot of the 16,384.');
  await up.call('CLUSTER', 'ADDSLOTS', 16_383);
  expect(await runRespite(['inspect', up.url])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining("cluster's master"),
  });
});
