import { expect, test } from 'vitest';
import { isolate } from '../../../test/simulation/faults.ts';
import { addServer, inSync } from '../../../test/simulation/replication-links.ts';
import { simulate } from '../../../test/simulation/simulation.ts';

const WRITE_PERIOD_MS = 100;
const SPLIT_MS = 20_000;

/** Cuts a master off with a client that keeps writing, promotes its replica, and heals the split. */
async function splitBrain(...config: string[]) {
  const outcome = { lostMs: 0, refusals: new Set<string>() };
  await simulate(async (simulation) => {
    const master = addServer(simulation, 'master', undefined, ...config);
    const replica = addServer(simulation, 'replica', master);
    await inSync(simulation, master, replica);
    await simulation.sleep(1500);
    let acknowledged = Number(await master.call('INCR', 'n'));
    await inSync(simulation, master, replica);

    const heal = isolate(simulation, [master]);
    await replica.call('REPLICAOF', 'NO', 'ONE');
    for (let elapsedMs = 0; elapsedMs < SPLIT_MS; elapsedMs += WRITE_PERIOD_MS) {
      const [reply] = await Promise.all([master.call('INCR', 'n'), simulation.sleep(WRITE_PERIOD_MS)]);
      if (reply instanceof Error) outcome.refusals.add(reply.message);
      else acknowledged = Number(reply);
    }
    expect(await master.call('GET', 'n')).toBe(String(acknowledged));
    heal();
    await master.call('REPLICAOF', replica.host, 6379);
    await inSync(simulation, replica, master);
    outcome.lostMs = (acknowledged - Number(await master.call('GET', 'n'))) * WRITE_PERIOD_MS;
  }, 1);
  return outcome;
}

test('by default, every write that a cut-off master acknowledges is lost', async () => {
  expect(await splitBrain()).toEqual({ lostMs: SPLIT_MS, refusals: new Set() });
});

test.each([
  ['min-replicas-to-write 1', 'min-replicas-max-lag 2'],
  ['min-slaves-to-write 1', 'min-slaves-max-lag 2'],
])('with %s, the loss ends a second after the allowed lag', async (...config) => {
  const { lostMs, refusals } = await splitBrain(...config);
  expect(lostMs).toBeGreaterThan(0);
  expect(lostMs).toBeLessThanOrEqual(3000 + WRITE_PERIOD_MS);
  expect(refusals).toEqual(new Set(['NOREPLICAS Not enough good replicas to write.']));
});
