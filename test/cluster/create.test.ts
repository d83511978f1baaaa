import { expect, onTestFinished, test } from 'vitest';
import { freePort, RESPITE, startRespite } from '../support/server-process.ts';
import { runTool, startNodes } from './nodes.ts';

const create = (...args) => runTool(RESPITE, ['cluster', 'create', ...args]);

test('create joins nodes behind a password, and cli -c finds each key among them', { timeout: 180_000 }, async () => {
  const nodes = await startNodes(4, undefined, ['--masterauth', 'word']);
  const [first, second, third, fourth] = nodes;
  const names = nodes.map(({ name }) => name);
  for (const node of nodes) await node.call('CONFIG', 'SET', 'requirepass', 'word');
  expect((await create(...names)).stderr).toBe(`${first.name}: NOAUTH Authentication required.\n`);
  const { status, stdout } = await create(...names, '--replicas', 1, '-a', 'word');
  expect([status, ...stdout.split('\n').slice(0, 5)]).toEqual([
    0,
    `${first.name}  master of slots 0-8191`,
    `${second.name}  master of slots 8192-16383`,
    `${third.name}  replica of ${first.name}`,
    `${fourth.name}  replica of ${second.name}`,
    'With fewer than 3 masters, no replica takes over by itself.',
  ]);
  expect((await create(...names, '-a', 'word')).stderr).toContain(`${first.name} is already part of a cluster`);

  const type = async (lines, ...args) =>
    (await runTool(RESPITE, ['cli', '-a', 'word', '-p', first.port, ...args], lines.join('\n'))).stdout;
  expect(await type(['GET a'])).toContain(`MOVED 15495 ${second.name}`);
  expect(await type(['SET a 1', 'SET b 2', 'GET a', 'GET b'], '-c')).toBe('OK\nOK\n1\n2\n');
  expect(await type(['MULTI', 'INCR a', 'EXEC', 'GET a'], '-c')).toMatch(/^OK\nMOVED .*EXECABORT .*\n1\n$/s);

  await second.call('CLUSTER', 'SETSLOT', 3300, 'IMPORTING', first.id);
  await first.call('CLUSTER', 'SETSLOT', 3300, 'MIGRATING', second.id);
  await first.call('MIGRATE', second.ip, second.port, 'b', 0, 30_000, 'AUTH', 'word');
  expect(await type(['GET b', 'GET b'], '-c')).toBe('2\n2\n');
  // The two now send a client back and forth.
  await second.call('CLUSTER', 'SETSLOT', 3300, 'STABLE');
  expect(await type(['GET b'], '-c')).toMatch(/^ASK 3300 /);
});

test('create names a node that will not do, and changes none', { timeout: 120_000 }, async () => {
  const [node] = await startNodes(1);
  const standalone = await startRespite();
  onTestFinished(() => standalone.stop('SIGKILL'));
  for (const [other, error] of [
    [`127.0.0.1:${standalone.port}`, 'is not a cluster node: start it with --cluster-enabled yes'],
    [`localhost:${node.port}`, 'are the same node'],
    [`127.0.0.1:${await freePort()}`, 'connection refused'],
    ['7001', "Invalid node '7001': expected host:port"],
  ])
    expect(await create(node.name, other)).toMatchObject({ status: 1, stderr: expect.stringContaining(error) });
  expect(await node.call('CLUSTER', 'INFO')).toContain('cluster_slots_assigned:0');
});
