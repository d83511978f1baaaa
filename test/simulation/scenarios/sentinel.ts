import { FAULTS, injectFaults } from '../faults.ts';
import type { Machine } from '../machine.ts';
import { roleOf, SentinelDeployment } from '../sentinel-deployment.ts';
import type { Scenario, Simulation } from '../simulation.ts';

const WRITE_PERIOD_MS = 150;
const CONVERGENCE_TIMEOUT_MS = 60_000;

/** Fails the run as soon as an epoch has two leaders, or a sentinel has voted for two. */
function watchElections(simulation: Simulation, sentinels: readonly Machine[]): void {
  const leaders = new Map<string, string>();
  for (const { name, logged } of sentinels) {
    const votes = new Map<string, string>();
    let lastEpoch = '';
    let candidacy = '';
    logged.listen((line) => {
      const [event, ...words] = line.split(' ');
      if (event === '+new-epoch') lastEpoch = words[0];
      if (event === '+try-failover') candidacy = lastEpoch;
      if (event === '+vote-for-leader') {
        const [candidate, epoch] = words;
        if ((votes.get(epoch) ?? candidate) !== candidate) simulation.fail(`${name} voted twice in epoch ${epoch}`);
        votes.set(epoch, candidate);
      }
      if (event === '+elected-leader') {
        if (leaders.has(candidacy)) simulation.fail(`epoch ${candidacy} has two leaders`);
        leaders.set(candidacy, name);
      }
    });
  }
}

/** Writes to every node that takes itself for a master, so that a split brain really diverges. Returns what stops it. */
function keepWriting(simulation: Simulation, nodes: readonly Machine[]): () => void {
  const { random, time } = simulation;
  let cancel = () => {};
  const write = () => {
    for (const node of nodes) {
      const key = random.below(8);
      if (node.isUp && roleOf(node) === 'master')
        void (key < 4 ? node.call('INCR', key) : node.call('RPUSH', key, random.int32()));
    }
    cancel = time.after(random.below(2 * WRITE_PERIOD_MS), write);
  };
  write();
  return () => cancel();
}

/**
 * The master fails amid other faults. No epoch may have two leaders, and once the faults stop there must be
 * one master, which every sentinel names and whose data every replica has.
 */
export const sentinel: Scenario = async (simulation) => {
  const { random } = simulation;
  const sentinelCount = simulation.pick([3, 3, 3, 4, 5]);
  const nodes = [0, 1, 2].map(() => [`appendonly ${simulation.pick(['yes', 'no', 'no'])}`, 'repl-timeout 3']);
  const deployment = new SentinelDeployment(simulation, { sentinelCount, quorum: 1 + random.below(3), nodes });
  watchElections(simulation, deployment.sentinels);
  const first = await deployment.settled();
  const stopWriting = keepWriting(simulation, deployment.nodes);

  // Half of the runs leave the first master dead until it has been replaced.
  const staysDead = random.below(2) === 0;
  const endOutage = (staysDead ? FAULTS.crash : simulation.pick(Object.values(FAULTS)))(simulation, [first]);
  const machines = simulation.machines.filter((machine) => !staysDead || machine !== first);
  await injectFaults(simulation, { count: 1 + random.below(7), withinMs: 1500, maxLengthMs: 1500, machines });
  if (staysDead) await deployment.settled(CONVERGENCE_TIMEOUT_MS);
  endOutage();

  await deployment.settled(CONVERGENCE_TIMEOUT_MS);
  stopWriting();
  await simulation.until('every node has the data of the one master', CONVERGENCE_TIMEOUT_MS, async () => {
    const master = await deployment.settled(CONVERGENCE_TIMEOUT_MS);
    const hasSpread = (await master.call('SET', 'last', simulation.time.nowMs)) === 'OK';
    await simulation.sleep(20);
    return hasSpread && deployment.nodes.every(({ digest }) => digest === master.digest);
  });
};
