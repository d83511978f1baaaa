import { expect, onTestFinished, test } from 'vitest';
import type { CommandPart } from '../../src/protocol/encode-command.ts';
import { Slice } from '../../src/protocol/slice.ts';
import { slotOf } from '../../src/protocol/slots.ts';
import { describeWithNewerPeers, describeWithPeers } from '../support/peers.ts';
import { plain, readInfo } from '../support/replies.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { type Executable, freePort, RESPITE, ServerProcess } from '../support/server-process.ts';

const SHARES = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];
/** A key of each share. */
const KEYS = ['b', 'c', 'a'];
const PATIENCE = { timeout: 45_000, interval: 50 };

type Node = Awaited<ReturnType<typeof startNode>>;

async function startNode(make: Executable, place?: { dir: string; port: number; busPort: number }) {
  const { dir = scratchDirectory(), port, busPort = await freePort() } = place ?? {};
  const settings = `--cluster-enabled yes --cluster-port ${busPort} --cluster-node-timeout 3000 --repl-diskless-sync-delay 0`;
  const server = await ServerProcess.start(make, { dir, port, args: settings.split(' ') });
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  const connection = await server.connect();
  const run = async (...command: CommandPart[]) => plain(await connection.send(command));
  return { server, connection, run, dir, busPort, port: server.port, id: String(await run('CLUSTER', 'MYID')) };
}

/** Each node's ID, role, master and slots, as one node sees them. */
async function viewOf(node: Node) {
  const lines = String(await node.run('CLUSTER', 'NODES'))
    .trim()
    .split('\n');
  const fields = lines.map((line) => line.replace('myself,', '').split(' '));
  return fields.map(([id, , flags, master, , , , , ...slots]) => [id, flags, master, ...slots].join(' ')).sort();
}

async function untilAgreed(nodes: readonly Node[]) {
  const isAgreed = async () => {
    const views = await Promise.all(nodes.map(viewOf));
    for (const view of views) expect(view).toEqual(views[0]);
    expect(views[0].filter((line) => !/fail|handshake/.test(line))).toHaveLength(nodes.length);
    for (const { run, connection } of nodes) {
      expect(await run('CLUSTER', 'INFO')).toContain('cluster_state:ok');
      expect((await readInfo(connection, 'replication')).master_link_status).not.toBe('down');
    }
    return true;
  };
  await expect.poll(isAgreed, PATIENCE).toBe(true);
}

/** Three masters and a replica of each. */
async function formMixedCluster(makes: readonly Executable[]) {
  const nodes: Node[] = [];
  for (const make of makes) nodes.push(await startNode(make));
  for (const [i, { run }] of nodes.entries()) {
    if (i < 3) await run('CLUSTER', 'ADDSLOTSRANGE', ...SHARES[i]);
    await run('CLUSTER', 'SET-CONFIG-EPOCH', i + 1);
  }
  for (const [i, { port, busPort }] of nodes.slice(1).entries())
    expect(await nodes[i].run('CLUSTER', 'MEET', '127.0.0.1', port, busPort)).toBe('OK');
  await untilAgreed(nodes);
  for (const [i, { run }] of nodes.slice(3).entries())
    expect(await run('CLUSTER', 'REPLICATE', nodes[i].id)).toBe('OK');
  await untilAgreed(nodes);
  for (const [i, key] of KEYS.entries()) expect(await nodes[i].run('SET', key, key)).toBe('OK');
  return nodes;
}

async function moveSlotOf(key: string, source: Node, target: Node) {
  const slot = slotOf(Slice.of(key));
  expect(await target.run('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id)).toBe('OK');
  expect(await source.run('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id)).toBe('OK');
  expect(await source.run('MIGRATE', '127.0.0.1', target.port, key, 0, 20_000)).toBe('OK');
  expect(await source.run('GET', key)).toEqual(new Error(`ASK ${slot} 127.0.0.1:${target.port}`));
  for (const { run } of [target, source]) expect(await run('CLUSTER', 'SETSLOT', slot, 'NODE', target.id)).toBe('OK');
}

async function expectMessagesEverywhere(nodes: readonly Node[]) {
  const subscribers = await Promise.all(nodes.map(({ server }) => server.connect()));
  for (const subscriber of subscribers) await subscriber.call('SUBSCRIBE', 'news');
  for (const { id, run } of nodes.slice(0, 2)) {
    await run('PUBLISH', 'news', id);
    for (const subscriber of subscribers) expect(plain(await subscriber.read())).toEqual(['message', 'news', id]);
  }
}

const untilServed = (node: Node, key: string) => expect.poll(() => node.run('GET', key), PATIENCE).toBe(key);

describeWithPeers('three nodes of respite and three of', ({ executable: peer }) => {
  test('form a cluster, reshard both ways and fail over both ways', { timeout: 300_000 }, async () => {
    const nodes = await formMixedCluster([RESPITE, peer, RESPITE, peer, RESPITE, peer]);
    await expectMessagesEverywhere(nodes);

    for (const [source, target] of [
      [nodes[0], nodes[1]],
      [nodes[1], nodes[0]],
    ]) {
      await moveSlotOf('b', source, target);
      await untilAgreed(nodes);
      await untilServed(target, 'b');
    }

    // By hand: from respite to the peer in the first shard, and from the peer to respite in the second.
    for (const shard of [0, 1]) {
      expect(await nodes[shard + 3].run('CLUSTER', 'FAILOVER')).toBe('OK');
      await untilServed(nodes[shard + 3], KEYS[shard]);
      await untilAgreed(nodes);
    }

    // And back, by crashes. Each comes back as the other kind of server, which reads the same nodes.conf.
    for (const [shard, make] of [RESPITE, peer].entries()) {
      const crashed = nodes[shard + 3];
      await crashed.server.stop('SIGKILL');
      await untilServed(nodes[shard], KEYS[shard]);
      nodes[shard + 3] = await startNode(make, crashed);
      expect(nodes[shard + 3].id).toBe(crashed.id);
      await untilAgreed(nodes);
      expect(await viewOf(nodes[2])).toContain(`${crashed.id} slave ${nodes[shard].id}`);
    }
  });
});

describeWithNewerPeers('in a cluster with', ({ name, executable: peer }) => {
  const migrate = (slot: number, source: Node, target: Node) =>
    name.startsWith('Redis')
      ? target.run('CLUSTER', 'MIGRATION', 'IMPORT', slot, slot)
      : source.run('CLUSTER', 'MIGRATESLOTS', 'SLOTSRANGE', slot, slot, 'NODE', target.id);

  test('respite follows masters that move slots atomically', { timeout: 300_000 }, async () => {
    const nodes = await formMixedCluster([peer, peer, RESPITE, RESPITE, RESPITE, peer]);
    const [source, target, ownMaster, sourceReplica, targetReplica] = nodes;
    const untilSize = (node: Node, size: number) => expect.poll(() => node.run('DBSIZE'), PATIENCE).toBe(size);
    await expectMessagesEverywhere(nodes);

    expect(await migrate(slotOf(Slice.of('b')), source, target)).not.toBeInstanceOf(Error);
    await untilServed(target, 'b');
    await untilSize(sourceReplica, 0);
    await untilSize(targetReplica, 2);
    await untilAgreed(nodes);

    // A move that involves respite fails, and leaves the slot where it was.
    await migrate(slotOf(Slice.of('a')), ownMaster, target);
    await migrate(slotOf(Slice.of('c')), target, ownMaster);
    await moveSlotOf('b', target, source);
    await untilSize(sourceReplica, 1);
    expect(await ownMaster.run('CONFIG', 'SET', 'cluster-announce-ip', 'localhost')).toBe('OK');
    for (const node of [source, sourceReplica])
      await expect.poll(async () => String(await node.run('GET', 'a')), PATIENCE).toContain(' localhost:');
    await untilAgreed(nodes);
    expect([await ownMaster.run('GET', 'a'), await target.run('GET', 'c')]).toEqual(['a', 'c']);

    for (const replica of [sourceReplica, targetReplica])
      expect(await readInfo(replica.connection, 'replication')).not.toHaveProperty('master_stream_error');
    expect(await sourceReplica.run('CLUSTER', 'FAILOVER')).toBe('OK');
    await untilServed(sourceReplica, 'b');
  });
});
