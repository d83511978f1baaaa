import type { NodeLine } from '../../cluster/setup/candidate.ts';
import { joinAddress } from '../../protocol/ip-address.ts';
import type { SlotRange } from '../../protocol/slots.ts';
import type { NodeFacts } from './backend.ts';

/** Undefined for a member whose address the cluster does not know. With TLS, a certificate holds the host's name. */
export function memberAddress({ ip, hostname, port }: NodeLine, prefersHostname: boolean): string | undefined {
  return ip === '' || port === 0 ? undefined : joinAddress((prefersHostname && hostname) || ip, port);
}

/** A member's place in its cluster, from a line of CLUSTER NODES. */
export function placeOf(
  { flags, masterId, slots }: NodeLine,
  addressOf: (id: string) => string | undefined,
): Pick<NodeFacts, 'role' | 'master' | 'slots' | 'moves'> {
  return {
    role: flags.includes('slave') ? 'replica' : 'master',
    master: masterId && addressOf(masterId),
    slots: slots.flatMap((range): SlotRange[] => {
      const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
      return first === undefined ? [] : [[Number(first), Number(last)]];
    }),
    moves: slots.flatMap((range) => {
      const [, slot, id] = /^\[(\d+)->-(\w+)\]$/.exec(range) ?? [];
      return slot === undefined ? [] : { slot: Number(slot), to: addressOf(id) ?? id };
    }),
  };
}

/** The worst that any of these lines says of a member. */
export function suspicionIn(lines: readonly NodeLine[]): string | undefined {
  const flags = lines.flatMap((line) => line.flags);
  return flags.includes('fail') ? 'failed' : flags.includes('fail?') ? 'suspected' : undefined;
}
