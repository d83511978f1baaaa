import type { NodeLine } from '../../cluster/setup/candidate.ts';
import type { Target } from './target.ts';

/** How to reach a member that `seed` has named. The seed itself is reached as before, since it may not know its address. */
export function targetOf({ flags, ip, hostname, port }: NodeLine, seed: Target): Target {
  if (flags.includes('myself')) return seed;
  // An empty host would be taken for this machine.
  if (ip === '' || port === 0) throw new Error('The cluster does not know the address of one of its nodes');
  const { tls } = seed.endpoint;
  return { ...seed, endpoint: { host: (tls && hostname) || ip, port, tls } };
}
