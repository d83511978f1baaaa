import assert from 'node:assert/strict';
import { watchOwnership } from '../cluster/ownership.ts';
import { formCluster, NODE_TIMEOUT_MS, type ServerNode, untilSettled } from '../cluster/server-cluster.ts';
import { injectFaults } from '../faults.ts';
import type { Scenario, Simulation } from '../simulation.ts';

const COUNTERS = ['a', 'b', 'c', 'd'];
const WRITE_PERIOD_MS = 40;

/** Increments counters wherever it is redirected to, until some work is done. Returns how many were acknowledged. */
async function writeDuring(simulation: Simulation, nodes: readonly ServerNode[], work: Promise<void>): Promise<number> {
  let acknowledged = 0;
  const write = async (node: ServerNode | undefined, key: string, hops: number): Promise<void> => {
    if (!node?.machine.isUp || hops === 0) return;
    const reply = await node.run('INCR', key);
    if (typeof reply === 'number') acknowledged++;
    const [, host] = /MOVED \d+ (.*):/.exec(String(reply)) ?? [];
    await write(
      nodes.find(({ machine }) => machine.host === host),
      key,
      hops - 1,
    );
  };
  const writes: Promise<void>[] = [];
  const isDone = work.then(() => true);
  while (!(await Promise.race([isDone, simulation.sleep(WRITE_PERIOD_MS)])))
    writes.push(write(simulation.pick(nodes), simulation.pick(COUNTERS), 3));
  await Promise.all(writes);
  return acknowledged;
}

/**
 * With whole servers: a manual failover loses no acknowledged write. Whatever happens then, a slot has one
 * owner in each epoch, and in the end all nodes agree and each replica has its master's data.
 */
export const cluster: Scenario = async (simulation) => {
  const nodes = await formCluster(simulation, 3, 3, ['appendonly yes']);
  const checkOwnership = watchOwnership(simulation);
  for (const node of nodes) {
    const watch = () => node.bus.rerouted.listen(() => checkOwnership(node.name, node.bus.topology));
    checkOwnership(node.name, node.bus.topology);
    node.machine.started.listen(watch);
    watch();
  }

  const replica = simulation.pick(nodes.slice(3));
  const failOver = async () => {
    await simulation.sleep(simulation.random.below(500));
    assert.equal(await replica.run('CLUSTER FAILOVER'), 'OK');
    await simulation.until('the replica is a master', 5000, () => replica.bus.topology.myself.isVoter);
    await simulation.sleep(200);
  };
  const acknowledged = await writeDuring(simulation, nodes, failOver());
  await untilSettled(simulation, nodes);
  const counts = await Promise.all(nodes.flatMap((node) => COUNTERS.map((key) => node.run('GET', key))));
  assert.equal(
    counts.reduce((sum: number, count) => sum + (Number(count) || 0), 0),
    acknowledged,
  );

  const storm = injectFaults(simulation, { count: 5, withinMs: 5 * NODE_TIMEOUT_MS, maxLengthMs: 5 * NODE_TIMEOUT_MS });
  await writeDuring(simulation, nodes, storm);
  await untilSettled(simulation, nodes);
  for (const { bus, machine } of nodes) {
    const master = nodes.find(({ id }) => id === bus.topology.myself.shardMaster.id);
    assert.equal(machine.digest, master?.machine.digest, `the data of ${machine.name}`);
  }
};
