import { type NodeLine, viewOf } from '../cluster/setup/candidate.ts';
import { ask, fieldsIn, type Responder } from './ask.ts';
import { formatRaw } from './format-reply.ts';

/** Also false if the user may not ask. */
export async function isClusterNode(server: Responder): Promise<boolean> {
  return fieldsIn(await server.send(['INFO', 'cluster'])).get('cluster_enabled') === '1';
}

/** The members of a node's cluster, with itself first. */
export async function membersOf(server: Responder): Promise<NodeLine[]> {
  const view = await viewOf({ call: async () => formatRaw(await ask(server, 'CLUSTER', 'NODES')) });
  return view.filter(({ flags }) => !flags.includes('handshake'));
}

/** The members that hold the cluster's keys. A master that is importing its first slot is one of them. */
export function mastersAmong(members: readonly NodeLine[]): NodeLine[] {
  return members.filter(
    ({ flags, slots }) => flags.includes('master') && (slots.length > 0 || !flags.includes('fail')),
  );
}
