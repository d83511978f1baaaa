import { FAULTS } from '../faults.ts';
import type { BareCluster } from './bare-cluster.ts';
import type { BareNode } from './bare-node.ts';

/** Starts to disturb a cluster, and returns what ends that. */
type BareFault = (cluster: BareCluster) => () => void;

function victim({ simulation, nodes, masters }: BareCluster, action: string): BareNode {
  const node = simulation.pick([...nodes, ...masters]);
  simulation.note(`fault: ${action} ${node.name}`);
  return node;
}

function cut({ simulation: { network } }: BareCluster, from: BareNode[], to: BareNode[]): () => void {
  const routes = from.flatMap((a) => to.map((b) => [a.ip, b.ip] as const));
  for (const route of routes) network.cut(...route);
  return () => {
    for (const route of routes) network.heal(...route);
  };
}

export const BARE_FAULTS: readonly BareFault[] = [
  (cluster) => {
    const node = victim(cluster, 'crash');
    node.crash();
    return () => node.start();
  },

  (cluster) => {
    const node = victim(cluster, 'pause');
    node.pause();
    return () => node.resume();
  },

  (cluster) => {
    const { nodes, simulation } = cluster;
    const group = [
      victim(cluster, 'isolate, with some others,'),
      ...nodes.filter(() => simulation.random.below(4) === 0),
    ];
    const rest = nodes.filter((node) => !group.includes(node));
    const mends = [cut(cluster, group, rest), cut(cluster, rest, group)];
    return () => {
      for (const mend of mends) mend();
    };
  },

  (cluster) => {
    const { random } = cluster.simulation;
    const node = [victim(cluster, 'cut routes one way for')];
    const others = cluster.nodes.filter(() => random.below(3) > 0);
    return random.below(2) === 0 ? cut(cluster, node, others) : cut(cluster, others, node);
  },

  (cluster) => {
    for (const wire of [...victim(cluster, 'reset the links of').wires]) wire.fail();
    return () => {};
  },

  ({ simulation }) => FAULTS.congestion(simulation, []),

  // An operator who is in a hurry tells all of a master's replicas to take over.
  (cluster) => {
    const { id } = victim(cluster, 'manual failovers in the shard of').myself.shardMaster;
    const isForced = cluster.simulation.random.below(2) === 0;
    for (const node of cluster.nodes) {
      const { master } = node.myself;
      if (!node.isRunning || master?.id !== id) continue;
      node.run(() => node.bus.failOver(master, isForced));
    }
    return () => {};
  },
];
