import assert from 'node:assert/strict';
import { command } from '../../../src/engine/dispatch/command.ts';
import type { Feature } from '../../../src/engine/engine.ts';
import { Slice } from '../../../src/protocol/slice.ts';
import { createFeatures } from '../../../src/server/features.ts';
import { FAULTS } from '../faults.ts';
import type { Machine } from '../machine.ts';
import { infoField, inSync } from '../replication-links.ts';
import type { Scenario, Simulation } from '../simulation.ts';

const STEPS = 25;
const CONFIG = [
  'appendonly no',
  'save ""',
  'repl-diskless-sync-delay 0',
  'repl-timeout 3',
  'repl-ping-replica-period 1',
];

/** Stands for a later version, in which SET has a second name. */
const laterVersion: Feature = {
  install({ commands }) {
    const run = (call) => commands.all.find(({ name }) => name === 'set')?.run(call);
    commands.add('string', [
      command({ name: 'laterset', summary: '', since: '99.0.0', arity: 3, flags: ['write'], run }),
    ]);
  },
};

function addServer(simulation: Simulation, isLater: boolean, master?: Machine): Machine {
  return simulation.add(`${isLater ? 'later' : 'earlier'}${simulation.machines.length}`, {
    config: [...CONFIG, ...(master ? [`replicaof ${master.host} 6379`] : [])],
    createFeatures: (services, disk) => [...(isLater ? [laterVersion] : []), ...createFeatures(services, disk)],
  });
}

function holdsAll({ engine }: Machine, keys: readonly string[]): boolean {
  return keys.every((key) => engine.keyspace.databases[0].holds(Slice.of(key)));
}

/** Resolves to whether the master has run it. */
async function write(simulation: Simulation, master: Machine, key: string): Promise<boolean> {
  const set = [simulation.pick(['SET', 'SET', 'SET', 'LATERSET']), key, 'v'];
  const commands = simulation.pick([[set], [['MULTI'], ['INCR', 'n'], set, ['EXEC']]]);
  await Promise.all(commands.map((each) => master.call(...each)));
  return holdsAll(master, [key]);
}

/** Servers that do not know a command of their master never vouch for it, so that WAIT is true and FAILOVER safe. */
export const mixedVersions: Scenario = async (simulation) => {
  const { machines, random } = simulation;
  let master = addServer(simulation, true);
  for (let i = 0; i < 3; i++) addServer(simulation, random.below(3) === 0, simulation.pick(machines));
  const others = () => machines.filter((machine) => machine !== master);
  await inSync(simulation, master, ...others());
  const keys: string[] = [];
  for (let step = 0; step < STEPS; step++) {
    if (await write(simulation, master, `key${step}`)) keys.push(`key${step}`);
    const count = await master.call('WAIT', 3, 50);
    const holders = others().filter((machine) => holdsAll(machine, keys));
    if (keys.at(-1) === `key${step}` && typeof count === 'number')
      assert.ok(count <= holders.length, `WAIT says ${count}, but ${holders.length} have every write`);
    for (const machine of others().filter((each) => !holders.includes(each)))
      assert.ok(
        infoField(machine, 'master_replid') !== infoField(master, 'master_replid') ||
          infoField(machine, 'master_repl_offset') !== infoField(master, 'master_repl_offset'),
        `${machine.name} claims its master's offset without its data`,
      );
    if (random.below(5) === 0) FAULTS.resets(simulation, others());
    if (random.below(5) === 0 && (await master.call('FAILOVER', 'TIMEOUT', 200)) === 'OK') {
      await simulation.until(
        'it has ended',
        10_000,
        () => infoField(master, 'master_failover_state') === 'no-failover',
      );
      master = machines.find((machine) => infoField(machine, 'role') === 'master') as Machine;
      assert.ok(holdsAll(master, keys), `${master.name} has taken over without every write`);
    }
    await simulation.sleep(random.below(300));
  }

  // A replica that has diverged falls silent, is dropped, and comes back for a full sync.
  await inSync(simulation, master, ...others());
  for (const replica of others()) assert.equal(replica.digest, master.digest, `${replica.name} has other data`);
};
