import { expect, test } from 'vitest';
import { simulate } from '../simulation.ts';
import { BareCluster } from './bare-cluster.ts';

const NODE_TIMEOUT_MS = 15_000;
const OPTIONS = { replicaCount: 0, nodeTimeoutMs: NODE_TIMEOUT_MS, isDurable: false };

test.each([1, 2, 3])('all hear of newcomers long before their regular pings are due (seed %i)', (seed) =>
  simulate(async (simulation) => {
    await new BareCluster(simulation, { ...OPTIONS, masterCount: 60 }).form(true, NODE_TIMEOUT_MS);
    expect(simulation.time.nowMs).toBeLessThan(3000);
  }, seed),
);

test('a MEET holds even if its sender stands still until the other side has given up', () =>
  simulate(async (simulation) => {
    const [sender, other] = new BareCluster(simulation, { ...OPTIONS, masterCount: 2 }).nodes;
    const known = () => other.bus.topology.nodes.length;
    sender.run(() => sender.bus.membership.startHandshake(other.address, true));
    while (known() === 1) await simulation.sleep(0.01);
    sender.pause();
    await simulation.until('the other has given up', 2 * NODE_TIMEOUT_MS, () => known() === 1);
    sender.resume();
    await simulation.until('they know each other', 2 * NODE_TIMEOUT_MS, () =>
      Boolean(other.bus.topology.find(sender.myself.id) && sender.bus.topology.find(other.myself.id)),
    );
  }, 1));
