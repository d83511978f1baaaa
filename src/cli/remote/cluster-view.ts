import { type NodeLine, viewOf } from '../../cluster/setup/candidate.ts';
import { formatRaw } from '../client/format-reply.ts';
import { ask, fieldsIn, type Responder } from './ask.ts';
import type { Target } from './target.ts';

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

/** How to reach a member that `seed` has named. The seed itself is reached as before, since it may not know its address. */
export function targetOf({ flags, ip, hostname, port }: NodeLine, seed: Target): Target {
  if (flags.includes('myself')) return seed;
  // An empty host would be taken for this machine.
  if (ip === '' || port === 0) throw new Error('The cluster does not know the address of one of its nodes');
  const { tls } = seed.endpoint;
  return { ...seed, endpoint: { host: (tls && hostname) || ip, port, tls } };
}
