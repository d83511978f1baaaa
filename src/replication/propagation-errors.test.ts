import { expect, test } from 'vitest';
import { formCluster, NODE_TIMEOUT_MS } from '../../test/simulation/cluster/server-cluster.ts';
import { addServer, infoField, inSync } from '../../test/simulation/replication-links.ts';
import { roleOf, SentinelDeployment } from '../../test/simulation/sentinel-deployment.ts';
import { type Simulation, simulate } from '../../test/simulation/simulation.ts';

const UNKNOWN = ['DEBUG', 'REPLICATE', 'NOSUCHCOMMAND', 'secret'];

/** A master, and a replica that has met a command which it does not know. */
async function divergedPair(simulation: Simulation, ...config: string[]) {
  const master = addServer(simulation, 'master', undefined, 'appendfsync always', ...config);
  const replica = addServer(simulation, 'replica', master, 'appendfsync always');
  await inSync(simulation, master, replica);
  await master.call('SET', 'before', 1);
  expect([await master.call('WAIT', 1, 500), await master.call('WAITAOF', 1, 1, 2000)]).toEqual([1, [1, 1]]);
  await master.call(...UNKNOWN);
  expect(await master.call('SET', 'after', 1)).toBe('OK');
  await simulation.sleep(100);
  return { master, replica };
}

test('WAIT, WAITAOF and FAILOVER do not count on a replica that has diverged, until it has synced anew', () =>
  simulate(async (simulation) => {
    const { master, replica } = await divergedPair(simulation);
    expect([await master.call('WAIT', 1, 2000), await master.call('WAITAOF', 1, 1, 2000)]).toEqual([0, [1, 0]]);
    for (const options of [[], ['TO', replica.host, 6379, 'FORCE']]) {
      expect(await master.call('FAILOVER', 'TIMEOUT', 200, ...options)).toBe('OK');
      await simulation.sleep(400);
      expect([roleOf(master), roleOf(replica)]).toEqual(['master', 'slave']);
    }
    await replica.call('CLIENT', 'KILL', 'TYPE', 'master');
    await inSync(simulation, master, replica);
    expect([infoField(replica, 'master_stream_error'), infoField(replica, 'slave_priority')]).toEqual([undefined, 100]);
    expect(infoField(master, 'sync_full', 'Stats')).toBe(2);
    expect(await master.call('WAIT', 1, 500)).toBe(1);
  }, 1));

test('it stops counting for min-replicas-to-write', () =>
  simulate(async (simulation) => {
    const { master } = await divergedPair(simulation, 'min-replicas-to-write 1', 'min-replicas-max-lag 2');
    await simulation.sleep(4000);
    expect(await master.call('SET', 'k', 'v')).toEqual(new Error('NOREPLICAS Not enough good replicas to write.'));
  }, 1));

test('it passes its data on only once it is promoted by hand, and then as a history of its own', () =>
  simulate(async (simulation) => {
    const { master, replica } = await divergedPair(simulation);
    expect(String(await replica.call('PSYNC', '?', -1))).toMatch(/NOMASTERLINK.*'NOSUCHCOMMAND'/);
    await replica.call('REPLICAOF', 'NO', 'ONE');
    expect(infoField(replica, 'master_replid2')).toBe('0'.repeat(40));
    await master.call('REPLICAOF', replica.host, 6379);
    await replica.call('SET', 'own', 1);
    await inSync(simulation, replica, master);
    expect(master.digest).toBe(replica.digest);
  }, 1));

test('a clean restart does not let it resume', () =>
  simulate(async (simulation) => {
    const { master, replica } = await divergedPair(simulation);
    await replica.call('SHUTDOWN');
    replica.start();
    await inSync(simulation, master, replica);
    expect(infoField(master, 'sync_full', 'Stats')).toBe(2);
  }, 1));

test('sentinels do not promote it', () =>
  simulate(async (simulation) => {
    const deployment = new SentinelDeployment(simulation, { nodes: [['enable-debug-command yes'], []] });
    const [master, replica] = [await deployment.settled(), deployment.nodes[1]];
    await master.call(...UNKNOWN);
    await simulation.sleep(20);
    master.crash();
    await simulation.sleep(10_000);
    expect(simulation.trace.join('\n')).toContain('-failover-abort-no-good-slave');
    expect(roleOf(replica)).toBe('slave');
  }, 1));

test('a cluster promotes it only by force', () =>
  simulate(async (simulation) => {
    const [master, , , replica] = await formCluster(simulation, 3, 1);
    await master.run(...UNKNOWN);
    await simulation.sleep(20);
    expect(await replica.run('CLUSTER FAILOVER')).toBe('OK');
    await simulation.sleep(6000);
    master.machine.crash();
    await simulation.sleep(6 * NODE_TIMEOUT_MS);
    expect(await replica.run('CLUSTER NODES')).toMatch(/myself,slave,nofailover/);
    await replica.run('CLUSTER FAILOVER FORCE');
    await simulation.sleep(NODE_TIMEOUT_MS);
    expect(await replica.run('CLUSTER NODES')).toMatch(/myself,master /);
  }, 1));
