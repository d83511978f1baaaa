import assert from 'node:assert/strict';
import { FAULTS, injectFaults } from '../faults.ts';
import type { Scenario } from '../simulation.ts';

/** However the network stalls and the server pauses, one connection's commands run once each and in order. */
export const pipelining: Scenario = async (simulation) => {
  const config = ['appendonly no', 'save ""'];
  const server = simulation.add('server', { config });
  const client = server.connect(simulation.add('application', { config }).host);
  const faults = [FAULTS.pause, FAULTS.partition, FAULTS.oneWayPartition, FAULTS.congestion];
  const storm = injectFaults(simulation, { count: 4, withinMs: 300, maxLengthMs: 200, faults });
  const replies = [];
  for (let i = 0; i < 50; i++) {
    replies.push(client.call('INCR', 'counter'));
    await simulation.sleep(simulation.random.below(20));
  }
  await storm;
  assert.deepEqual(
    await Promise.all(replies),
    replies.map((_, index) => index + 1),
  );
};
