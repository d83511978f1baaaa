import type { Dialer, Log } from '../../engine/host.ts';
import { asIpAddress } from '../../protocol/ip-address.ts';
import type { Options } from './options.ts';

export interface Address {
  /** An IP address or a host name, as it was given. */
  readonly host: string;
  readonly port: number;
}

/** An IPv6 address may name its zone after a "%". */
export function isIpAddress(host: string): boolean {
  return asIpAddress(host.includes(':') ? host.split('%', 1)[0] : host) !== undefined;
}

/** What host names stand for. They are looked up in the background, so that a slow resolver delays no ping. */
export class Names {
  readonly #dialer: Dialer;
  readonly #options: Options;
  readonly #log: Log;
  /** Undefined for a name that has never resolved. */
  readonly #ips = new Map<string, string | undefined>();
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(dialer: Dialer, options: Options, log: Log) {
    this.#dialer = dialer;
    this.#options = options;
    this.#log = log;
  }

  /** Whether a host may be used at all. */
  accepts(host: string): boolean {
    return isIpAddress(host) || (this.#options['resolve-hostnames'] && host !== '');
  }

  /** The last address that a name had, or the host itself. */
  ipOf(host: string): string {
    return this.#ips.get(host) ?? host;
  }

  /** The host as clients and other servers are told it. */
  shown({ host }: Address): string {
    return this.#options['announce-hostnames'] ? host : this.ipOf(host);
  }

  areSame(a: Address, b: Address): boolean {
    return (
      a.port === b.port && (this.ipOf(a.host) === this.ipOf(b.host) || a.host.toLowerCase() === b.host.toLowerCase())
    );
  }

  /** Goes on once each of the hosts has been looked up, which is at once unless a name is new. */
  whenKnown(hosts: readonly string[], proceed: () => void): void {
    const isNew = (host: string): boolean => !this.#ips.has(host) && !isIpAddress(host);
    const name = this.#options['resolve-hostnames'] ? hosts.find(isNew) : undefined;
    if (name === undefined) proceed();
    else this.lookUp(name, () => this.whenKnown(hosts, proceed));
  }

  /** Looks a name up again. If that fails, it keeps its last address. */
  lookUp(host: string, done?: () => void): void {
    if (!this.#options['resolve-hostnames'] || isIpAddress(host)) return done?.();
    const isUnderWay = this.#waiting.has(host);
    const waiting = this.#waiting.get(host) ?? [];
    if (done) waiting.push(done);
    if (isUnderWay) return;
    this.#waiting.set(host, waiting);
    this.#dialer.resolve(host, (ip) => {
      if (ip === undefined) this.#log('warning', `Failed to resolve hostname '${host}'`);
      this.#ips.set(host, ip ?? this.#ips.get(host));
      this.#waiting.delete(host);
      for (const proceed of waiting) proceed();
    });
  }
}
