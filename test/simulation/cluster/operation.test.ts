import { expect, test } from 'vitest';
import { decodePacket } from '../../../src/cluster/wire/decode.ts';
import { encodePacket } from '../../../src/cluster/wire/encode.ts';
import { HEADER } from '../../../src/cluster/wire/layout.ts';
import { DiskError } from '../../../src/persistence/disk.ts';
import { testServer } from '../../support/test-server.ts';
import { type Scenario, simulate } from '../simulation.ts';
import { formCluster, NODE_TIMEOUT_MS, ServerNode, untilSettled } from './server-cluster.ts';

function simulatedTest(name: string, scenario: Scenario) {
  test(name, () => simulate(scenario, 1));
}

const masterOf = ({ bus }: ServerNode) => bus.topology.myself.master?.id;

test('a server that stands alone refuses the commands', () => {
  const { run } = testServer();
  for (const line of ['CLUSTER INFO', 'CLUSTER KEYSLOT a', 'ASKING', 'READONLY'])
    expect(run(line)).toEqual(new Error('ERR This instance has cluster support disabled'));
});

simulatedTest('mistaken commands are refused, and change nothing', async (simulation) => {
  const [node, other, replica] = await formCluster(simulation, 2, 1);
  await node.run('CLUSTER DELSLOTS 7');
  const refusals = {
    'ADDSLOTS 7 8': 'Slot 8 is already busy',
    'ADDSLOTS 7 7': 'Slot 7 specified multiple times',
    'ADDSLOTS 16384': 'Invalid or out of range slot',
    'DELSLOTSRANGE 0 9': 'Slot 7 is already unassigned',
    'DELSLOTSRANGE 2 1': 'start slot number 2 is greater than end slot number 1',
    'ADDSLOTSRANGE 7 7 7': "wrong number of arguments for 'cluster|addslotsrange' command",
    'MEET localhost 6379': 'Invalid node address specified: localhost:6379',
    'MEET 127.0.0.1 60000': 'Invalid node address specified: 127.0.0.1:60000',
    [`SETSLOT 1 IMPORTING ${other.id}`]: "I'm already the owner of hash slot 1",
    [`SETSLOT 1 MIGRATING ${replica.id}`]: 'Target node is not a master',
    'SETSLOT 1 NODE nobody': 'Unknown node nobody',
    [`REPLICATE ${other.id}`]: 'To set a master the node must be empty and without assigned slots.',
    [`FORGET ${node.id}`]: "I tried hard but I can't forget myself...",
    FAILOVER: 'You should send CLUSTER FAILOVER to a replica',
  };
  for (const [line, message] of Object.entries(refusals))
    expect(await node.run(`CLUSTER ${line}`), line).toEqual(new Error(`ERR ${message}`));
  expect(await node.run('CLUSTER NODES')).toMatch(/myself,master - 0 0 \d connected 0-6 8-8191\n/);
});

simulatedTest("under Windows's rules for files, nodes.conf can be saved twice in one turn", async (simulation) => {
  const node = new ServerNode(simulation);
  await simulation.until('it has started', 1000, () => !node.machine.engine.lifecycle.isLoading);
  for (const slot of [1, 2]) node.machine.runInside('CLUSTER', 'ADDSLOTS', slot);
  expect(node.disk.readText('/nodes.conf')).toMatch(/connected 1-2\n/);
  const reader = node.disk.open('/nodes.conf', 'read');
  node.disk.put('/other', '');
  expect(() => node.disk.rename('/other', '/nodes.conf')).toThrow('Operation not permitted');
  reader.closeNow();
});

simulatedTest('a replica replaces a crashed master, which comes back as its replica', async (simulation) => {
  const nodes = await formCluster(simulation, 3, 1);
  const [master, , , replica] = nodes;
  await master.run('SET bar 1');
  await untilSettled(simulation, nodes);
  const { id } = master;
  master.machine.crash();
  await simulation.until('it has won', NODE_TIMEOUT_MS + 1500, async () => (await replica.run('GET bar')) === '1');
  master.machine.start();
  expect(String(await master.run('SET bar 2'))).toMatch(/CLUSTERDOWN|LOADING|MOVED/);
  await untilSettled(simulation, nodes);
  expect([master.id, masterOf(master), await master.run('DBSIZE')]).toEqual([id, replica.id, 1]);
});

simulatedTest("a replica that still has another shard's data does not take over", async (simulation) => {
  const [master, , , sibling, replica] = await formCluster(simulation, 3, 2);
  await sibling.run('CONFIG SET cluster-replica-no-failover yes');
  master.machine.crash();
  await replica.run(`CLUSTER REPLICATE ${master.id}`);
  await simulation.sleep(8 * NODE_TIMEOUT_MS);
  expect(masterOf(replica)).toBe(master.id);
  expect(await replica.run('CLUSTER FAILOVER TAKEOVER')).toBe('OK');
  expect(await replica.run('SET bar 1')).toBe('OK');
});

simulatedTest('a replica restarts from a rewritten config, and keeps its expired keys', async (simulation) => {
  const nodes = await formCluster(simulation, 1, 1);
  const [master, replica] = nodes;
  await master.run('DEBUG SET-ACTIVE-EXPIRE 0');
  await master.run('SET bar 1 PX 500');
  await untilSettled(simulation, nodes);
  expect([await replica.run('CONFIG REWRITE'), await replica.run('SAVE')]).toEqual(['OK', 'OK']);
  replica.machine.crash();
  await simulation.sleep(1000);
  replica.machine.start();
  await untilSettled(simulation, nodes);
  expect([masterOf(replica), await replica.run('DBSIZE')]).toEqual([master.id, 1]);
  expect(await master.run('INFO stats')).toContain('sync_partial_ok:1');
});

simulatedTest('a replica is not offered to clients while it loads', async (simulation) => {
  const [master, replica] = await formCluster(simulation, 1, 1);
  const isOffered = async () => String(await master.run('CLUSTER SLOTS')).includes(replica.id);
  await simulation.until('it is offered', 5000, isOffered);
  await replica.run('CONFIG SET key-load-delay 4000 loading-process-events-interval-bytes 1024');
  await master.run('DEBUG POPULATE 1000 key 100');
  await master.run('DEBUG CHANGE-REPL-ID');
  await master.run('CLIENT KILL TYPE replica');
  await simulation.until('it is hidden', 3000, async () => !(await isOffered()));
  expect(await replica.run('INFO persistence')).toContain('\nloading:1');
  await simulation.until('it is offered again', 10_000, isOffered);
  expect(await replica.run('DBSIZE')).toBe(1000);
});

simulatedTest('a vote is durable before it leaves', async (simulation) => {
  const [, voter, , replica] = await formCluster(simulation, 3, 1);
  const savedWhenHeard: string[] = [];
  const { election } = replica.bus;
  const count = election.voteReceived.bind(election);
  election.voteReceived = (node, header) => {
    if (node.id === voter.id) savedWhenHeard.push(voter.disk.after('power').readText('/nodes.conf'));
    count(node, header);
  };
  await replica.run('CLUSTER FAILOVER FORCE');
  await simulation.sleep(100);
  expect(savedWhenHeard).toEqual([
    expect.stringContaining(`lastVoteEpoch ${replica.bus.topology.myself.configEpoch}\n`),
  ]);
});

test('a master that cannot record its vote stops', async () => {
  const scenario: Scenario = async (simulation) => {
    const nodes = await formCluster(simulation, 3, 1);
    nodes[1].disk.beforeChange = () => {
      throw new DiskError('No space left on device');
    };
    await nodes[3].run('CLUSTER FAILOVER FORCE');
    await simulation.sleep(100);
  };
  await expect(simulate(scenario, 1)).rejects.toThrow(/Can't update the cluster config file .*No space left/);
});

simulatedTest('a node that has stood still blames nobody for its own deafness', async (simulation) => {
  const [node] = await formCluster(simulation, 3);
  const { topology, heartbeats } = node.bus;
  for (const other of topology.nodes) heartbeats.ping(other);
  node.machine.process.pause();
  await simulation.sleep(5 * NODE_TIMEOUT_MS);
  node.bus.tick();
  expect([...topology.suspects]).toEqual([]);
});

simulatedTest('a spare replica moves to a master that has lost its own', async (simulation) => {
  const nodes = await formCluster(simulation, 3, 4);
  nodes[4].machine.crash();
  await simulation.sleep(10 * NODE_TIMEOUT_MS);
  expect([masterOf(nodes[3]), masterOf(nodes[6])].sort()).toEqual([nodes[0].id, nodes[1].id].sort());
});

simulatedTest('one FORGET reaches all nodes, and a reset node starts anew', async (simulation) => {
  const nodes = await formCluster(simulation, 3, 1);
  const [master, , , replica] = nodes;
  await master.run('SET bar 1');
  await untilSettled(simulation, nodes);
  const { id } = replica;
  expect(await replica.run('CLUSTER RESET HARD')).toBe('OK');
  await master.run(`CLUSTER FORGET ${id}`);
  await simulation.sleep(3 * NODE_TIMEOUT_MS);
  expect(nodes.map(({ bus }) => bus.topology.nodes.length)).toEqual([3, 3, 3, 1]);
  expect([replica.id === id, await replica.run('DBSIZE')]).toEqual([false, 0]);
});

simulatedTest("loaded keys claim a free slot, and open another node's", async (simulation) => {
  const [node, other] = await formCluster(simulation, 2);
  await node.run('SET bar 1');
  await node.run('SET b 1');
  await node.run('SAVE');
  await node.run('FLUSHALL');
  await node.run(`CLUSTER SETSLOT 5061 NODE ${other.id}`);
  await node.run('CLUSTER DELSLOTS 3300');
  node.machine.crash();
  node.machine.start();
  await simulation.sleep(50);
  expect(await node.run('CLUSTER NODES')).toContain(`connected 0-5060 5062-8191 [5061-<-${other.id}]`);
});

simulatedTest('an announced host name is passed on, and never dialled', async (simulation) => {
  const hosts = new Set<string>();
  const connect = simulation.network.connect.bind(simulation.network);
  simulation.network.connect = (owner, destination, listener) => {
    hosts.add(destination.host);
    return connect(owner, destination, listener);
  };
  const config = ['cluster-announce-hostname localhost', 'cluster-preferred-endpoint-type hostname'];
  const [node] = await formCluster(simulation, 2, 1, config);
  expect(await node.run('GET foo')).toEqual(new Error('MOVED 12182 localhost:6379'));
  expect([...hosts].sort()).toEqual(['127.0.0.1', '127.0.0.2', '127.0.0.3']);
  expect(String(await node.run('CONFIG SET cluster-announce-ip no_host!'))).toMatch(/CONFIG SET failed/);
});

simulatedTest('a malformed packet closes its link and nothing else', async (simulation) => {
  const nodes = await formCluster(simulation, 2);
  const { machine, bus } = nodes[0];
  const links = bus.topology.nodes.flatMap(({ inbound, outbound }) => [inbound, outbound]);
  const closed = await new Promise((resolve) => {
    const destination = { host: machine.host, port: 16_379, isTls: false };
    const link = simulation.network.connect(nodes[1].machine.process, destination, { data() {}, closed: resolve });
    link.write(Buffer.from('GET / HTTP/1.1\r\n'), 16);
  });
  expect(closed).toBe('Connection closed by peer');
  expect(links.flatMap((link) => link?.state ?? [])).toEqual(['open', 'open']);
  expect(await nodes[0].run('SET bar 1')).toBe('OK');
});

test.each([1, 2, 3, 4, 5])(
  'damaged packets of its peers never crash a node, nor spoil its nodes.conf (seed %i)',
  (seed) =>
    simulate(async (simulation) => {
      const { random } = simulation;
      const nodes = await formCluster(simulation, 3, 2);
      const victim = nodes[seed % nodes.length];
      const { bus } = victim;
      const receive = bus.receive.bind(bus);
      let damagedCount = 0;
      bus.receive = (link, packet) => {
        const bytes = encodePacket(packet, false);
        const someId = () => Buffer.from(simulation.pick(nodes).id);
        const damages = [
          () => someId().copy(bytes, HEADER.master),
          () => someId().copy(bytes, HEADER.sender),
          () =>
            bytes.fill(random.below(256), HEADER.slots + random.below(1000), HEADER.slots + 1000 + random.below(1000)),
          () => bytes.writeUInt16BE(random.below(1024), HEADER.flags),
          () => bytes.writeUInt8(random.below(20), HEADER.configEpoch + 7),
          () => bytes.writeUInt8(random.below(4) + 4, HEADER.packetFlags),
        ];
        for (let left = random.below(3); left > 0; left--, damagedCount++) simulation.pick(damages)();
        receive(link, decodePacket(bytes, false) ?? packet);
      };
      await simulation.sleep(20 * NODE_TIMEOUT_MS);
      expect(damagedCount).toBeGreaterThan(50);
      const { id } = victim;
      victim.machine.crash();
      victim.machine.start();
      expect(victim.id).toBe(id);
    }, seed),
);

simulatedTest('a node alone is up as soon as it has every slot', async (simulation) => {
  const node = new ServerNode(simulation);
  await simulation.sleep(10);
  await node.run('CLUSTER ADDSLOTSRANGE 0 16383');
  expect(await node.run('SET foo 1')).toBe('OK');
});
