import { startSentinel } from '../../../src/testing/index.ts';
import type { Node } from '../../../src/testing/node.ts';
import { commandRunner } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { type NamedNode, NamedNodes, type NodeView, SUSPICION_MS } from './named-nodes.ts';
import { type Episode, Story } from './story.ts';

export interface DataNodeView extends NodeView {
  /** Keys that it took as a master, which no other node ever had, and which it has given up as a replica. */
  readonly lostKeys: readonly string[];
  /** Under `min-replicas-to-write`. */
  readonly replicas?: { readonly good: number; readonly needed: number };
}

export interface SentinelView extends NodeView {
  /** Of the master that it names. */
  readonly opinion: 'ok' | 'sdown' | 'odown' | undefined;
}

export interface GroupView {
  readonly nodes: readonly DataNodeView[];
  readonly sentinels: readonly SentinelView[];
  readonly episodes: readonly Episode[];
}

/** The master A, its replicas B and C, and the sentinels S1 to S3. */
export async function startSentinelStage(): Promise<Stage<GroupView>> {
  const story = new Story();
  const group = await startSentinel({ downAfterMs: SUSPICION_MS, log: story.log });
  const dataNodes = [group.master, ...group.replicas] as Node[];
  const holders = dataNodes.map((node, at): NamedNode => ({ name: 'ABC'[at], node }));
  const sentinels = await Promise.all(
    (group.sentinels as Node[]).map(async (node, at) => ({
      name: `S${at + 1}`,
      node,
      id: String(await node.call('SENTINEL', 'MYID')),
    })),
  );
  const nodes = new NamedNodes(group, [...holders, ...sentinels]);
  story.follow(nodes);

  /** For each key, the nodes that have ever been seen to hold it. */
  const everHeldBy = new Map<string, Set<string>>();
  function lookAtHolders(): NodeView[] {
    const views = holders.map((holder) => nodes.viewOf(holder));
    for (const view of views) {
      for (const key of view.keys) everHeldBy.set(key, (everHeldBy.get(key) ?? new Set()).add(view.name));
      // What a master no longer has was deleted, not lost.
      if (view.role === 'master') for (const key of goneFrom(view)) everHeldBy.delete(key);
    }
    return views;
  }
  function goneFrom({ name, keys }: NodeView): string[] {
    const own = [...everHeldBy].filter(([, names]) => names.size === 1 && names.has(name)).map(([key]) => key);
    return own.filter((key) => !keys.includes(key));
  }

  const cast = nodes.cast({ master: () => [group.master], all: () => dataNodes.filter(({ role }) => role !== 'down') });
  return {
    run: commandRunner({ ...cast, afterCommand: lookAtHolders }),
    look: async () => ({
      nodes: await Promise.all(
        lookAtHolders().map(async (view, at) => ({
          ...view,
          lostKeys: view.role === 'replica' ? goneFrom(view) : [],
          replicas: await replicasOf(dataNodes[at]),
        })),
      ),
      sentinels: sentinels.map((sentinel) => ({ ...nodes.viewOf(sentinel), opinion: opinionOf(sentinel.node) })),
      episodes: story.episodes,
    }),
    close: () => group.close(),
  };
}

async function replicasOf(node: Node): Promise<DataNodeView['replicas']> {
  const good = node.role === 'master' && /min_slaves_good_slaves:(\d+)/.exec(node.info('replication'))?.[1];
  if (!good) return undefined;
  const [, needed] = await node.server.call<string[]>('CONFIG', 'GET', 'min-replicas-to-write');
  return { good: Number(good), needed: Number(needed) };
}

function opinionOf(node: Node): SentinelView['opinion'] {
  return node.role === 'down'
    ? undefined
    : (/status=(\w+)/.exec(node.info('sentinel'))?.[1] as SentinelView['opinion']);
}
