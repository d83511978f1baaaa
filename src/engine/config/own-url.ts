import { joinAddress } from '../../protocol/ip-address.ts';
import type { Config } from './config.ts';
import { port, tlsPort } from './peer-settings.ts';

const LOOPBACK_OF: Record<string, string> = { '*': '127.0.0.1', '0.0.0.0': '127.0.0.1', '::*': '::1', '::': '::1' };

/** Where a program on the same machine reaches this server. Undefined if it listens on no port. */
export function ownUrl(config: Config): string | undefined {
  const [plain, secure] = [config.of(port).value, config.of(tlsPort).value];
  if (plain === 0 && secure === 0) return undefined;
  return urlAt(plain ? 'redis' : 'rediss', config.byName.get('bind')?.format().split(' ')[0], plain || secure);
}

/** The URL of a port at an address as `bind` spells it. */
export function urlAt(scheme: string, address: string | undefined, portNumber: number): string {
  const bound = address?.replace(/^-/, '') || '*';
  const host = LOOPBACK_OF[bound] ?? bound;
  return `${scheme}://${joinAddress(host, portNumber)}`;
}
