import { joinCluster } from '../../src/cluster/setup/join.ts';
import { planCluster } from '../../src/cluster/setup/plan.ts';
import { asClusterProcess, clusterArgs, patience } from '../../test/support/cluster-processes.ts';
import type { Case, Figures, Target } from '../case.ts';
import { fill, padded, VALUE } from '../load.ts';
import { stringCases } from './strings.ts';

const NODE_TIMEOUT_MS = 2000;
/** Its slot is the first master's. */
const KEY = 'b';

/** The standalone cases, on one node that has every slot, so that routing is all that differs. */
const routingCases = stringCases
  .filter(({ name }) => /^(get|set)(-p16)?$/.test(name))
  .map(
    ({ name, load }): Case => ({
      name: `cluster-${name}`,
      serverArgs: clusterArgs,
      setUp: async ({ server }) => joinCluster([await asClusterProcess(server)], planCluster([''], 0), patience()),
      // One at a time, since the keys of an MSET would have to share a slot.
      prepare: (target) => fill(target, 1_000_000, (index) => ['SET', `key:${padded(index)}`, VALUE]),
      load,
    }),
  );

/** From the kill of one master of three until its replica takes a write. Elections add up to 500 ms by chance. */
async function measureFailover({ server, startPeer }: Target): Promise<Figures> {
  const nodes = [await asClusterProcess(server)];
  while (nodes.length < 4) nodes.push(await asClusterProcess(await startPeer(await clusterArgs(NODE_TIMEOUT_MS))));
  const [master, , , replica] = nodes;
  const pause = patience();
  await joinCluster(nodes, [...planCluster(['', '', ''], 0), { master: 0 }], pause);
  await master.call('SET', KEY, 'before');
  await master.call('WAIT', 1, 0);
  const startMs = performance.now();
  await server.stop('SIGKILL');
  while ((await replica.connection.send(['SET', KEY, 'after'])).type === 'error') await pause('No replica took over');
  return { durationMs: performance.now() - startMs };
}

export const clusterCases: Case[] = [
  ...routingCases,
  { name: 'cluster-failover', serverArgs: () => clusterArgs(NODE_TIMEOUT_MS), measure: measureFailover },
];
