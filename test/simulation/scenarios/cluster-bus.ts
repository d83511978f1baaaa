import { BareCluster } from '../cluster/bare-cluster.ts';
import { BARE_FAULTS } from '../cluster/bare-faults.ts';
import { watchOwnership } from '../cluster/ownership.ts';
import { injectFaults } from '../faults.ts';
import type { Scenario } from '../simulation.ts';

const NODE_TIMEOUT_MS = 1000;
const PATIENCE_MS = 30 * NODE_TIMEOUT_MS;

/** Whatever happens to bare nodes, a slot has one owner in each epoch, and all agree once the faults have stopped. */
export const clusterBus: Scenario = async (simulation) => {
  const { random } = simulation;
  const masterCount = 3 + random.below(2);
  const replicaCount = masterCount + random.below(masterCount + 1);
  const cluster = new BareCluster(simulation, {
    masterCount,
    replicaCount,
    nodeTimeoutMs: NODE_TIMEOUT_MS,
    isDurable: true,
  });
  const checkOwnership = watchOwnership(simulation);
  cluster.stepped.listen(({ name, bus }) => checkOwnership(name, bus.topology));
  const reshard = async () => {
    const source = simulation.pick(cluster.masters);
    const [[slot]] = source.bus.topology.slots.rangesOf(source.myself);
    cluster.moveSlot(slot, source, simulation.pick(cluster.masters.filter((master) => master !== source)));
    await cluster.untilAgreed(PATIENCE_MS);
  };

  await cluster.form(random.below(2) === 0, PATIENCE_MS);
  await reshard();
  const faults = BARE_FAULTS.map((fault) => () => fault(cluster));
  await injectFaults(simulation, { count: 6, withinMs: 6 * NODE_TIMEOUT_MS, maxLengthMs: 6 * NODE_TIMEOUT_MS, faults });
  await cluster.untilAgreed(PATIENCE_MS);
};
