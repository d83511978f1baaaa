import { monotonicMs } from '#runtime/timers';
import { joinAddress } from '../../protocol/ip-address.ts';
import { toPlain } from '../plain-reply.ts';
import type { Connection, Dial } from './connection.ts';
import { ConnectionPool } from './connection-pool.ts';
import { HELLO_CHANNEL, type Peer } from './probe.ts';

/** A sentinel says hello every two seconds. */
const SILENT_MS = 7000;
const FORGOTTEN_MS = 120_000;
const MAX_SENTINELS = 64;

/**
 * Finds the sentinels of a server from the hellos that they publish on it. Any client can publish such a message, so
 * these addresses are only shown, and never dialled with the user's password.
 */
export class SentinelHellos {
  readonly #dial: Dial;
  readonly #connections = new ConnectionPool();
  readonly #heard = new Map<string, { master: string; atMs: number }>();

  constructor(dial: Dial) {
    this.#dial = dial;
  }

  get sentinels(): (Peer & { problem?: string })[] {
    return [...this.#heard].flatMap(([address, { master, atMs }]) => {
      const silentMs = monotonicMs() - atMs;
      const problem = silentMs > SILENT_MS ? 'It has stopped saying hello' : undefined;
      return silentMs > FORGOTTEN_MS ? [] : { address, role: 'sentinel', master, problem };
    });
  }

  /** After a failure, the next survey tries again. */
  listenTo(address: string): void {
    const open = async (): Promise<Connection> => {
      const connection = await this.#dial(address);
      this.#hear(connection).catch(() => connection.close());
      return connection;
    };
    this.#connections.get(address, open).catch(() => {});
  }

  close(): void {
    this.#connections.close();
  }

  async #hear(connection: Connection): Promise<void> {
    await connection.send(['SUBSCRIBE', HELLO_CHANNEL]);
    for (;;) {
      const [, , hello] = toPlain(await connection.read()) as string[];
      const [ip, port, , , , masterIp, masterPort] = hello.split(',');
      if (masterPort === undefined || hello.length > 1024) continue;
      const address = joinAddress(ip, port);
      if (this.#heard.size < MAX_SENTINELS || this.#heard.has(address))
        this.#heard.set(address, { master: joinAddress(masterIp, masterPort), atMs: monotonicMs() });
    }
  }
}
