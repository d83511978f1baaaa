import type { Connection } from '../clients/connection.ts';
import { type Guard, POSTPONED } from '../dispatch/guards.ts';
import type { Engine } from '../engine.ts';

export type ClientEvictionParts = Pick<Engine, 'clientList' | 'clock' | 'connections' | 'guards' | 'log'>;

/** As in Redis, a smaller limit counts as this, so that a mistake cannot lock everyone out. */
const MIN_LIMIT_BYTES = 128 * 1024;

/** Holds `maxmemory-clients` by closing the clients that take the most. */
export class ClientEviction {
  evictedClients = 0;
  readonly #parts: ClientEvictionParts;
  #limitBytes = 0;

  constructor(parts: ClientEvictionParts) {
    this.#parts = parts;
  }

  /** 0 is no limit. */
  set limitBytes(bytes: number) {
    const { connections, guards } = this.#parts;
    this.#limitBytes = Math.max(bytes, MIN_LIMIT_BYTES);
    connections.buffersCounted.toggle(this.#evict, bytes > 0);
    guards.toggle('clients', this.#guard, bytes > 0);
  }

  /** A pipeline's replies pile up before any is sent, so they are counted before each command too. */
  readonly #guard: Guard = ({ connection }) => {
    if (!connection) return undefined;
    connection.countMemory();
    this.#evict();
    return connection.state === 'closed' ? POSTPONED : undefined;
  };

  readonly #evict = (): void => {
    const { clientList, clock, connections, log } = this.#parts;
    if (connections.claimedBytes <= this.#limitBytes) return;
    const candidates = [...connections.byId.values()].filter(isEvictable);
    for (const connection of connections.byId.values()) connection.releaseSpareBuffers();
    for (const connection of candidates.sort((a, b) => b.claimedBytes - a.claimedBytes)) {
      if (connections.claimedBytes <= this.#limitBytes) return;
      log('notice', `Evicting client: ${clientList.describe(connection, clock.nowMs())}`);
      this.evictedClients++;
      connection.close();
    }
  };
}

function isEvictable({ client, transport }: Connection): boolean {
  return client.kind === 'normal' && !client.isNoEvict && !client.isRunning && transport.kind !== 'memory';
}
