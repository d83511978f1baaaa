/** An IP address in its usual spelling, or undefined for anything else. */
export function asIpAddress(text: string): string | undefined {
  if (/^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text)) return text;
  const url = `http://[${text}]`;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

/** As "host:port", or for IPv6 "[host]:port". */
export function joinAddress(host: string, port: string | number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The host of "host:port" or "[host]:port". */
export function hostOf(address: string): string {
  return address.replace(/^\[|\]?:\d+$/g, '');
}
