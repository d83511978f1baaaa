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

/** An IP address in its usual spelling, or undefined for anything else. The bus dials nothing but these. */
export function asIpAddress(text: string): string | undefined {
  if (/^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text)) return text;
  const url = `http://[${text}]`;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}
