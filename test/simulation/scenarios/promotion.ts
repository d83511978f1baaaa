import assert from 'node:assert/strict';
import { CRASHES } from '../../support/simulated-disk.ts';
import type { Machine } from '../machine.ts';
import { addServer, infoField } from '../replication-links.ts';
import type { Scenario, Simulation } from '../simulation.ts';

const ROUNDS = 3;
const PATIENCE_MS = 400;

/** Has the disk fill up at one of its next changes, or never. */
function fillDiskSoon({ random }: Simulation, { disk }: Machine): void {
  let changesLeft = random.below(2) === 0 ? random.below(16) : Number.POSITIVE_INFINITY;
  disk.beforeChange = () => {
    if (changesLeft-- === 0) disk.freeBytes = 0;
  };
}

/** Resolves to whether the write was acknowledged in time. */
async function write(simulation: Simulation, machine: Machine, key: string): Promise<boolean> {
  const reply = machine.connect(machine.host).call('SET', key, 'v');
  return (await Promise.race([reply, simulation.sleep(PATIENCE_MS)])) === 'OK';
}

/** What a promoted replica has acknowledged is there after a crash, with all the data that it had then. */
export const promotion: Scenario = async (simulation) => {
  const { random } = simulation;
  const master = addServer(simulation, 'master', undefined, `repl-diskless-sync ${simulation.pick(['yes', 'no'])}`);
  const replica = addServer(
    simulation,
    'replica',
    undefined,
    ...['appendfsync always', 'replica-ignore-disk-write-errors yes'],
    `aof-use-rdb-preamble ${simulation.pick(['yes', 'no'])}`,
  );
  const hasLoaded = () => simulation.machines.every(({ engine }) => !engine.lifecycle.isLoading);
  for (let round = 0; round < ROUNDS; round++) {
    await simulation.until('both have loaded', 5000, hasLoaded);
    for (let i = 0; i < 5; i++) await master.call('SET', `master:${round}:${i}`, 'v');
    await replica.call('CONFIG', 'SET', 'rdb-key-save-delay', simulation.pick([0, 50_000, 10_000_000]));
    if (random.below(3) === 0) await replica.call('BGREWRITEAOF');
    if (random.below(4) === 0) await replica.call('CONFIG', 'SET', 'appendonly', 'no');
    fillDiskSoon(simulation, replica);
    await replica.call('REPLICAOF', master.host, 6379);
    await simulation.sleep(random.below(20));
    await replica.call('CONFIG', 'SET', 'appendonly', 'yes');
    await simulation.until('it has synced', 10_000, () => infoField(replica, 'master_link_status') === 'up');
    await replica.call('REPLICAOF', 'NO', 'ONE');

    let promised: unknown[] = [];
    for (let i = random.below(6); i >= 0; i--) {
      if (random.below(4) === 0) replica.disk.freeBytes = Number.POSITIVE_INFINITY;
      if (await write(simulation, replica, `own:${round}:${i}`))
        promised = (await replica.call('KEYS', '*')) as unknown[];
      await simulation.sleep(random.below(300));
    }
    replica.crash(simulation.pick(CRASHES));
    replica.start();
    await simulation.until('it has restarted', 5000, hasLoaded);
    const kept = (await replica.call('KEYS', '*')) as unknown[];
    const lost = promised.filter((key) => !kept.includes(key));
    assert.equal(lost.length, 0, `The promoted replica has lost ${lost}`);
  }
};
