import { expect, test } from 'vitest';
import type { Machine } from '../../test/simulation/machine.ts';
import { addServer, infoField, inSync } from '../../test/simulation/replication-links.ts';
import { type Simulation, simulate } from '../../test/simulation/simulation.ts';

const READONLY = new Error("READONLY You can't write against a read only replica.");
const fullSyncs = (machine: Machine) => infoField(machine, 'sync_full', 'Stats');

function withPair(body: (master: Machine, replica: Machine, simulation: Simulation) => Promise<void>) {
  return () =>
    simulate(async (simulation) => {
      const master = addServer(simulation, 'master');
      const replica = addServer(simulation, 'replica', master);
      await inSync(simulation, master, replica);
      await body(master, replica, simulation);
    }, 1);
}

test(
  'a replica refuses writes, in transactions and scripts too',
  withPair(async (_, replica) => {
    expect(await replica.call('SET', 'k', 'v')).toEqual(READONLY);
    expect(String(await replica.call('EVAL', "redis.call('SET', 'k', 'v')", 0))).toContain(READONLY.message);
    expect(await replica.call('EVAL', "return redis.call('EXISTS', 'k')", 0)).toBe(0);
    expect(await replica.call('HELLO', 3)).toMatchObject({ role: 'replica' });
  }),
);

test(
  "a replica hides an expired key, and keeps it for the master's commands",
  withPair(async (master, replica, simulation) => {
    await master.call('SET', 'k', 1, 'PX', 200);
    await inSync(simulation, master, replica);
    simulation.network.cut(master.host, replica.host);
    await master.call('INCR', 'k');
    await master.call('PERSIST', 'k');
    await simulation.sleep(1000);
    expect([await replica.call('GET', 'k'), await replica.call('DBSIZE')]).toEqual([null, 1]);
    simulation.network.heal();
    await inSync(simulation, master, replica);
    expect(await replica.call('GET', 'k')).toBe('2');
  }),
);

test(
  'a writable replica expires its own keys, and passes none of them on',
  withPair(async (master, replica, simulation) => {
    const last = addServer(simulation, 'last', replica);
    await inSync(simulation, master, last);
    await replica.call('CONFIG', 'SET', 'replica-read-only', 'no');
    await replica.call('SET', 'brief', 1, 'PX', 100);
    await replica.call('SET', 'lasting', 1, 'EX', 100);
    await simulation.sleep(500);
    expect([await replica.call('DBSIZE'), await last.call('DBSIZE')]).toEqual([1, 0]);
  }),
);

test(
  'a replica evicts only under replica-ignore-maxmemory no',
  withPair(async (master, replica, simulation) => {
    await replica.call('CONFIG', 'SET', 'maxmemory', '1', 'maxmemory-policy', 'allkeys-random');
    await master.call('SET', 'k', 'v');
    await inSync(simulation, master, replica);
    expect(await replica.call('DBSIZE')).toBe(1);
    await replica.call('CONFIG', 'SET', 'replica-ignore-maxmemory', 'no');
    expect(await replica.call('DBSIZE')).toBe(0);
  }),
);

test(
  'stale data is served unless that is turned off',
  withPair(async (master, replica, simulation) => {
    master.crash();
    await simulation.sleep(2500);
    expect(await replica.call('GET', 'k')).toBeNull();
    await replica.call('CONFIG', 'SET', 'replica-serve-stale-data', 'no');
    expect(String(await replica.call('GET', 'k'))).toContain('MASTERDOWN');
    expect(await replica.call('INFO', 'replication')).toContain('master_link_down_since_seconds:2');
  }),
);

test(
  'a replica logs in with masteruser and masterauth',
  withPair(async (master, replica, simulation) => {
    await master.call('ACL', 'SETUSER', 'copier', 'on', '>secret', '+psync', '+replconf', '+ping');
    await master.call('CONFIG', 'SET', 'requirepass', 'other');
    await master.call('CLIENT', 'KILL', 'TYPE', 'replica');
    await simulation.sleep(2000);
    expect(infoField(replica, 'master_link_status')).toBe('down');
    await replica.call('CONFIG', 'SET', 'masteruser', 'copier', 'masterauth', 'secret');
    await inSync(simulation, master, replica);
    expect(simulation.trace.join()).not.toContain('secret');
  }),
);

test(
  'after a promotion, the old master and its other replica resume',
  withPair(async (master, replica, simulation) => {
    const other = addServer(simulation, 'other', master);
    await master.call('SET', 'k', 'v');
    await inSync(simulation, master, replica, other);
    await replica.call('REPLICAOF', 'NO', 'ONE');
    await replica.call('SET', 'k', 'later');
    await master.call('REPLICAOF', replica.host, 6379);
    await inSync(simulation, replica, master, other);
    expect([await other.call('GET', 'k'), fullSyncs(replica), fullSyncs(master)]).toEqual(['later', 0, 2]);
  }),
);

test(
  'a write in the transaction that demotes a master is not mistaken for shared history',
  withPair(async (master, replica, simulation) => {
    await replica.call('REPLICAOF', 'NO', 'ONE');
    for (const command of [['MULTI'], ['SET', 'stray', 1], ['REPLICAOF', replica.host, 6379], ['EXEC']])
      await master.call(...command);
    await inSync(simulation, replica, master);
    expect(await master.call('GET', 'stray')).toBeNull();
  }),
);

test(
  'a demotion ends the waits of blocked clients',
  withPair(async (master, replica, simulation) => {
    const popped = master.connect(master.host).call('BLPOP', 'list', 0);
    await simulation.sleep(10);
    await master.call('REPLICAOF', replica.host, 6379);
    expect(String(await popped)).toContain('UNBLOCKED');
  }),
);

test(
  'FAILOVER changes the roles without losing a write',
  withPair(async (master, replica, simulation) => {
    simulation.network.cut(master.host, replica.host);
    await master.call('SET', 'k', 'v');
    expect(await master.call('FAILOVER')).toBe('OK');
    const held = master.call('SET', 'k', 'too late');
    await simulation.sleep(500);
    expect(infoField(master, 'master_failover_state')).toBe('waiting-for-sync');
    simulation.network.heal();
    expect(await held).toEqual(READONLY);
    await inSync(simulation, replica, master);
    expect([await replica.call('GET', 'k'), infoField(replica, 'role'), fullSyncs(replica)]).toEqual([
      'v',
      'master',
      0,
    ]);
  }),
);

test(
  'a shutdown waits for a replica that is behind',
  withPair(async (master, replica, simulation) => {
    replica.process.pause();
    for (let i = 0; i < 20; i++) await master.call('SET', `k${i}`, 'x'.repeat(100_000));
    void master.call('SHUTDOWN');
    await simulation.sleep(3000);
    expect(master.isUp).toBe(true);
    replica.process.resume();
    await simulation.until('it exits', 1000, () => !master.isUp);
    expect(await replica.call('DBSIZE')).toBe(20);
  }),
);
