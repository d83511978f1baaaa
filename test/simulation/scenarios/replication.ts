import assert from 'node:assert/strict';
import type { CommandPart } from '../../../src/protocol/encode-command.ts';
import { createFeatures } from '../../../src/server/features.ts';
import { CRASHES, SimulatedDisk } from '../../support/simulated-disk.ts';
import { FAULTS, type Fault, injectFaults } from '../faults.ts';
import type { Machine } from '../machine.ts';
import { infoField, inSync, positionOf } from '../replication-links.ts';
import type { Scenario, Simulation } from '../simulation.ts';

const STORM_MS = 6000;

function randomWrites(simulation: Simulation): CommandPart[][] {
  const { random } = simulation;
  const key = random.below(30);
  const value = `${random.int32()}`.repeat(simulation.pick([1, 1, 20, 400]));
  return simulation.pick<CommandPart[][]>([
    [['SELECT', random.below(3)]],
    [['SET', `text${key}`, value]],
    [['SET', `text${key}`, value, 'PX', 1 + random.below(500)]],
    [['APPEND', `text${key}`, 'x']],
    [['RPUSH', `list${key}`, value]],
    [
      ['SADD', 'set', key, value],
      ['SPOP', 'set'],
    ],
    [['HSETEX', 'hash', 'PX', 1 + random.below(500), 'FIELDS', 1, key, value]],
    [['XADD', 'stream', 'MAXLEN', 5, '*', key, value]],
    [['MULTI'], ['INCR', 'debit'], ['SET', 'memo', value], ['INCR', 'credit'], ['EXEC']],
    [['EVAL', "redis.call('INCR', 'debit') return redis.call('INCR', 'credit')", 0]],
  ]);
}

/** Servers at the same point of the same stream hold the same data. */
function checkDigests({ machines }: Simulation): void {
  const running = machines.filter(({ isUp, engine }) => isUp && !engine.lifecycle.isLoading);
  const digests = new Map<string, string>();
  for (const machine of running.filter((each) => infoField(each, 'repl_backlog_active') === 1)) {
    const [position, { digest }] = [positionOf(machine), machine];
    assert.equal(digest, digests.get(position) ?? digest, `${machine.name} differs from another at ${position}`);
    digests.set(position, digest);
  }
}

async function checkBalance(simulation: Simulation, machine: Machine): Promise<void> {
  const reply = await machine.call('MGET', 'debit', 'credit');
  if (Array.isArray(reply) && reply[0] !== reply[1]) simulation.fail(`${machine.name} shows half a transaction`);
}

/** Makes a random tree of the servers, and returns the commands that each needs, the master's first. */
function randomTree(simulation: Simulation): [Machine, CommandPart[]][] {
  const left = [...simulation.machines];
  const tree: [Machine, CommandPart[]][] = [];
  while (left.length > 0) {
    const [machine] = left.splice(simulation.random.below(left.length), 1);
    tree.push([machine, ['REPLICAOF', ...(tree.length === 0 ? ['NO', 'ONE'] : [simulation.pick(tree)[0].host, 6379])]]);
  }
  return tree;
}

/** Its settings are random, and so is what its disk keeps of a crash. */
function addRandomServer(simulation: Simulation, name: string): void {
  const pick = <T>(...choices: T[]): T => simulation.pick(choices);
  const { machines } = simulation;
  let disk = new SimulatedDisk();
  simulation.add(name, {
    config: [
      ...(machines.length > 0 ? [`replicaof ${pick(...machines).host} 6379`] : []),
      ...['dir /', 'shutdown-timeout 1', 'propagation-error-behavior panic'],
      ...['repl-timeout 2', 'repl-ping-replica-period 1', 'repl-diskless-sync-delay 0'],
      `appendonly ${pick('yes', 'no')}`,
      `repl-backlog-size ${pick('16kb', '1mb')}`,
      `repl-diskless-sync ${pick('yes', 'no')}`,
      `repl-diskless-load ${pick('disabled', 'on-empty-db', 'swapdb')}`,
      `rdb-key-save-delay ${pick(0, 2000)}`,
    ],
    createFeatures(services) {
      disk = disk.after(pick(...CRASHES));
      return createFeatures(services, disk);
    },
  });
}

const cleanRestart: Fault = (simulation, machines) => {
  const machine = simulation.pick(machines);
  simulation.note(`fault: shut down ${machine.name}`);
  void machine.call('SHUTDOWN');
  return () => {
    machine.crash();
    machine.start();
  };
};

/** Whatever fails, and however the roles are changed meanwhile, all servers end with the last master's data. */
export const replication: Scenario = async (simulation) => {
  const { machines, random } = simulation;
  for (const name of ['a', 'b', 'c', 'd']) addRandomServer(simulation, name);
  const faults = [...Object.values(FAULTS), cleanRestart, cleanRestart];
  const storm = injectFaults(simulation, { count: 8, withinMs: STORM_MS, maxLengthMs: 2500, faults });
  for (let step = 0; simulation.time.nowMs < STORM_MS; step++) {
    // Replicas refuse these, and more than one server may think that it is the master.
    for (const machine of machines) for (const write of randomWrites(simulation)) void machine.call(...write);
    void checkBalance(simulation, simulation.pick(machines));
    if (random.below(100) === 0) for (const [machine, command] of randomTree(simulation)) void machine.call(...command);
    if (random.below(150) === 0) void simulation.pick(machines).call('FAILOVER', 'TIMEOUT', 500);
    if (step % 20 === 0) checkDigests(simulation);
    await simulation.sleep(random.below(50));
  }
  await storm;

  const tree = randomTree(simulation);
  for (const [machine, command] of tree) {
    await machine.call('FAILOVER', 'ABORT');
    await simulation.until(
      `${machine.name} obeys`,
      30_000,
      async () => !((await machine.call(...command)) instanceof Error),
    );
  }
  const [master, ...replicas] = tree.map(([machine]) => machine);
  assert.equal(await master.call('SET', 'last', 'word'), 'OK');
  await inSync(simulation, master, ...replicas);
  for (const replica of replicas) assert.equal(replica.digest, master.digest, `${replica.name} has other data`);
};
