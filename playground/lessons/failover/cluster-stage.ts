import type { Bus } from '../../../src/cluster/bus/bus.ts';
import type { SlotRange } from '../../../src/protocol/slots.ts';
import { startCluster } from '../../../src/testing/index.ts';
import type { Node } from '../../../src/testing/node.ts';
import { commandRunner } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { type NamedNode, NamedNodes, type NodeView, SUSPICION_MS } from '../nodes/named-nodes.ts';
import { type Episode, Story } from '../nodes/story.ts';

/** Its slots and epoch are as it sees them itself, or last saw them if it is down. */
export interface MemberView extends NodeView {
  readonly slots: readonly SlotRange[];
  readonly epoch: number;
  readonly migrating: readonly { readonly slot: number; readonly to: string | undefined }[];
  readonly importing: readonly number[];
  /** The worst that another node thinks of it. */
  readonly health: 'ok' | 'suspected' | 'failed';
}

export interface ClusterView {
  readonly members: readonly MemberView[];
  readonly episodes: readonly Episode[];
}

/** The masters A, B and C, in the order of their slots, and their replicas A2, B2 and C2. */
export async function startClusterStage(): Promise<Stage<ClusterView>> {
  const story = new Story();
  const config = { 'cluster-node-timeout': SUSPICION_MS, 'cluster-election-delay': 400 };
  const cluster = await startCluster({ masters: 3, replicas: 1, config, log: story.log });
  const all = cluster.nodes as Node[];
  const masters = (cluster.masters as Node[]).sort((a, b) => slotsOf(a)[0][0] - slotsOf(b)[0][0]);
  const members = masters.flatMap((master, at): NamedNode[] => {
    const id = topologyOf(master).myself.id;
    const replica = all.find((node) => topologyOf(node).myself.master?.id === id) as Node;
    return [
      { name: 'ABC'[at], node: master, id },
      { name: `${'ABC'[at]}2`, node: replica, id: topologyOf(replica).myself.id },
    ];
  });
  const nodes = new NamedNodes(cluster, members);
  story.follow(nodes);

  function viewOf(member: NamedNode): MemberView {
    const { myself, slots } = topologyOf(member.node);
    const opinions = all.filter((node) => node.isReachable).map((node) => topologyOf(node).find(myself.id)?.health);
    return {
      ...nodes.viewOf(member),
      slots: slotsOf(member.node),
      epoch: Number(myself.configEpoch),
      migrating: Array.from(slots.migratingTo, ([slot, to]) => ({ slot, to: nodes.nameOn(to.address.tcpPort) })),
      importing: [...slots.importingFrom.keys()],
      health: (['failed', 'suspected'] as const).find((health) => opinions.includes(health)) ?? 'ok',
    };
  }

  return {
    run: commandRunner(nodes.cast()),
    look: async () => ({ members: members.map(viewOf), episodes: story.episodes }),
    close: () => cluster.close(),
  };
}

function topologyOf({ bus }: Node): Bus['topology'] {
  return (bus as Bus).topology;
}

function slotsOf(node: Node): readonly SlotRange[] {
  const { myself, slots } = topologyOf(node);
  return slots.rangesOf(myself);
}
