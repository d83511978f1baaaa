// What other nodes tell of themselves ends up in nodes.conf, logs and replies, so each kind has its alphabet.

export const MAX_HOSTNAME_CHARS = 255;

export function isNodeId(text: string): boolean {
  return /^[\da-z]{40}$/.test(text);
}

export function isHostname(text: string): boolean {
  return /^[a-z\d.-]*$/i.test(text);
}

export function isHumanName(text: string): boolean {
  return /^[\w!#$%&()*+./:;<>?@[\]^{|}~-]*$/.test(text);
}
