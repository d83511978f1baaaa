import { asIpAddress } from '../../protocol/ip-address.ts';

// What other nodes tell of themselves ends up in nodes.conf, logs and replies, so each kind has its alphabet.

export const MAX_HOSTNAME_CHARS = 255;
/** A packet has room for an address of this length. */
const MAX_ADDRESS_CHARS = 45;

export function isNodeId(text: string): boolean {
  return /^[\da-z]{40}$/.test(text);
}

export function isHostname(text: string): boolean {
  return /^[a-z\d.-]*$/i.test(text);
}

/** What may stand as a node's IP address: one in its usual spelling, or a short host name. */
export function asNodeHost(text: string): string | undefined {
  const isName = text.length <= MAX_ADDRESS_CHARS && isHostname(text) && /^[a-z\d]/i.test(text) && /[a-z]/i.test(text);
  return asIpAddress(text) ?? (isName ? text : undefined);
}

export function isHumanName(text: string): boolean {
  return /^[\w!#$%&()*+./:;<>?@[\]^{|}~-]*$/.test(text);
}
