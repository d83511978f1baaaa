import { type Candidate, type NodeLine, viewOf } from './candidate.ts';
import type { Role } from './plan.ts';

/** Lets some time pass before the nodes are asked again, or gives up by rejecting. It is told what is still lacking. */
export type Pause = (obstacle: string) => Promise<void>;

/** Gossip would introduce them all from one meeting each, but takes seconds over it. */
const MEETINGS_PER_NODE = 8;

async function untilClear(findObstacle: () => Promise<string | undefined>, pause: Pause): Promise<void> {
  for (let obstacle = await findObstacle(); obstacle; obstacle = await findObstacle()) await pause(obstacle);
}

function rolesIn(view: readonly NodeLine[]): string {
  const lines = view.map(({ id, masterId, slots }) => [id, masterId, ...slots.filter((slot) => slot[0] !== '[')]);
  return lines.sort().join('\n');
}

async function findUnready(nodes: readonly Candidate[]): Promise<string | undefined> {
  const views = await Promise.all(nodes.map(viewOf));
  for (const [at, node] of nodes.entries()) {
    if (rolesIn(views[at]) !== rolesIn(views[0])) return `${node.name} and ${nodes[0].name} disagree about the cluster`;
    if (!(await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok'))
      return `${node.name} says that the cluster is down`;
    if ((await node.call('INFO', 'replication')).includes('master_link_status:down'))
      return `${node.name} is not in sync with its master`;
  }
  return undefined;
}

/** Waits until the nodes agree on each other's roles, every slot is served, and every replica is in sync. */
export function untilReady(nodes: readonly Candidate[], pause: Pause): Promise<void> {
  return untilClear(() => findUnready(nodes), pause);
}

async function findStranger(nodes: readonly Candidate[], ids: readonly string[]): Promise<string | undefined> {
  for (const node of nodes) {
    const known = new Set((await viewOf(node)).map(({ id }) => id));
    const stranger = ids.findIndex((id) => !known.has(id));
    if (stranger >= 0) return `${node.name} has not reached ${nodes[stranger].name} on the cluster bus`;
  }
  return undefined;
}

/** Makes a cluster of nodes, and waits until it is ready. If that is cut short, a second call finishes it. */
export async function joinCluster(nodes: readonly Candidate[], roles: readonly Role[], pause: Pause): Promise<void> {
  const views = await Promise.all(nodes.map(viewOf));
  const ids = views.map(([{ id }]) => id);
  for (const [at, role] of roles.entries()) {
    const [{ slots, epoch }, ...peers] = views[at];
    if ('slots' in role && slots.length === 0) await nodes[at].call('CLUSTER', 'ADDSLOTSRANGE', ...role.slots);
    // Distinct epochs spare the nodes from settling their collisions one by one.
    if (epoch === '0' && peers.length === 0) await nodes[at].call('CLUSTER', 'SET-CONFIG-EPOCH', at + 1);
  }
  for (const [at, node] of nodes.entries()) {
    for (let other = Math.max(0, at - MEETINGS_PER_NODE); other < at; other++)
      await node.call('CLUSTER', 'MEET', nodes[other].ip, nodes[other].port, views[other][0].busPort);
  }
  await untilClear(() => findStranger(nodes, ids), pause);
  for (const [at, role] of roles.entries())
    if ('master' in role) await nodes[at].call('CLUSTER', 'REPLICATE', ids[role.master]);
  await untilReady(nodes, pause);
}
