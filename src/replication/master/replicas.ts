import type { Client } from '../../engine/clients/client.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Guard } from '../../engine/dispatch/guards.ts';
import { Signal } from '../../keyspace/signal.ts';
import type { History } from '../history.ts';
import { replDisableTcpNodelay } from '../settings.ts';
import { Introduction, Replica, type ReplicaParts } from './replica.ts';

const keepOffTheKeyspace: Guard = (client, command) =>
  client.kind === 'replica' && (command.hasEffects || command.has('readonly'))
    ? "ERR Replica can't interact with the keyspace"
    : undefined;

/** The replicas that follow this server. */
export class Replicas {
  /** Oldest first. Replaced, never changed, so that one may leave during a walk. */
  all: readonly Replica[] = [];
  /** One has come, gone, gone online or reported its offset. */
  readonly changed = new Signal();
  /** When the last one left. */
  aloneSinceMs: number;
  readonly #parts: ReplicaParts;
  readonly #introductions = new WeakMap<Client, Introduction>();

  constructor(history: History, parts: ReplicaParts) {
    this.#parts = parts;
    this.aloneSinceMs = parts.timer.nowMs();
    history.grew.listen(() => {
      const { all } = this;
      for (let i = 0; i < all.length; i++) all[i].connection.sendSoon();
    });
  }

  get online(): Replica[] {
    return this.all.filter(({ state }) => state === 'online');
  }

  introductionOf(client: Client): Introduction {
    const introduction = this.#introductions.get(client) ?? new Introduction();
    this.#introductions.set(client, introduction);
    return introduction;
  }

  /** Turns a client into a replica. */
  add(connection: Connection, sendsAcks: boolean): Replica {
    const replica = new Replica(connection, this.introductionOf(connection.client), sendsAcks, this.#parts);
    connection.client.kind = 'replica';
    connection.peer = replica;
    if (this.#parts.config.of(replDisableTcpNodelay).value) connection.transport.mergeSmallWrites?.();
    this.all = [...this.all, replica];
    this.#parts.guards.toggle('role', keepOffTheKeyspace, true);
    replica.gone.listen(() => {
      this.#parts.log('notice', `Connection with replica ${replica.name} lost.`);
      this.all = this.all.filter((other) => other !== replica);
      this.#parts.guards.toggle('role', keepOffTheKeyspace, this.all.length > 0);
      this.aloneSinceMs = this.#parts.timer.nowMs();
      this.changed.emit();
    });
    this.changed.emit();
    return replica;
  }

  /** Has them all connect again, which is how they learn that the history has another ID. */
  disconnectAll(): void {
    for (const { connection } of this.all) connection.close();
  }

  /** Keeps those that wait for a snapshot from timing out, and drops those that have gone silent. */
  supervise(timeoutSeconds: number): void {
    for (const replica of this.all) {
      const isOnline = replica.state === 'online';
      if (!isOnline && !replica.isReceivingSnapshot) replica.writeText('\n');
      const silentSeconds = isOnline && replica.sendsAcks ? replica.lagSeconds : replica.stalledMs / 1000;
      if (silentSeconds <= timeoutSeconds) {
        replica.connection.sendSoon();
        continue;
      }
      const phase = isOnline ? 'streaming sync' : 'full sync';
      this.#parts.log('warning', `Disconnecting timedout replica (${phase}): ${replica.name}`);
      replica.connection.close();
    }
  }
}
