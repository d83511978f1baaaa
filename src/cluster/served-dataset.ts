import { tlsReplication } from '../engine/config/peer-settings.ts';
import type { Effects } from '../engine/effects/effects.ts';
import type { Engine } from '../engine/engine.ts';
import type { Database } from '../keyspace/database.ts';
import { Slice } from '../protocol/slice.ts';
import type { Replication } from '../replication/feature.ts';
import type { Dataset } from './bus/host.ts';
import type { Address, Publication } from './bus/packet.ts';

export type DatasetParts = Pick<
  Engine,
  'config' | 'dispatcher' | 'effects' | 'keyspace' | 'lifecycle' | 'pauses' | 'pubsub' | 'timer'
>;

const DROPPED_KEYS_PER_BATCH = 1024;

/** Deletes a batch of a slot's keys. They live on elsewhere, so subscribers to keyspace events hear of no deletion. */
export function deleteSlotKeys(db: Database, effects: Effects, slot: number): void {
  for (const key of db.keys.keysInSlot(slot, DROPPED_KEYS_PER_BATCH))
    if (db.deleteWithoutEvent(key)) effects.also(db.index, ['DEL', key]);
}

/** The engine's data and replication, as the bus sees them. */
export class ServedDataset implements Dataset {
  readonly #parts: DatasetParts;
  readonly #replication: Replication;
  /** The data is another shard's until the first sync with a new master has ended. */
  #isForeign = false;

  constructor(parts: DatasetParts, replication: Replication) {
    this.#parts = parts;
    this.#replication = replication;
    replication.role.changed.listen(() => {
      this.#isForeign &&= replication.role.isStale;
    });
  }

  get replicationOffset(): number {
    return this.#hasShardData() ? this.#replication.history.offset : 0;
  }

  get masterSilenceMs(): number {
    const { link, downSinceMs } = this.#replication.upstream;
    const heardAtMs = link?.state === 'connected' ? link.lastHeardMs : downSinceMs;
    if (heardAtMs === undefined || !this.#hasShardData()) return Number.POSITIVE_INFINITY;
    return this.#parts.timer.nowMs() - heardAtMs;
  }

  follow({ ip, tcpPort, tlsPort }: Address, isNewShard: boolean): void {
    const { role } = this.#replication;
    const port = this.#parts.config.of(tlsReplication).value ? tlsPort : tcpPort;
    if (role.master?.host === ip && role.master.port === port) return;
    role.follow({ host: ip, port });
    this.#isForeign ||= isNewShard;
  }

  stopFollowing(): void {
    this.#replication.role.promote();
  }

  pauseWrites(durationMs: number): void {
    this.#parts.pauses.start('failover', 'write', durationMs);
  }

  resumeWrites(): void {
    this.#parts.pauses.end('failover');
  }

  dropSlot(slot: number): void {
    const { dispatcher, effects, keyspace, lifecycle } = this.#parts;
    const [db] = keyspace.databases;
    // Half-loaded data is left alone. What it has of the slot is accounted for when the load ends.
    if (lifecycle.isLoading) return;
    while (db.keys.sizeOfSlot(slot) > 0) {
      deleteSlotKeys(db, effects, slot);
      dispatcher.settle(false);
    }
  }

  deliver({ type, channel, message }: Publication): void {
    const { pubsub } = this.#parts;
    if (type === 'publish') pubsub.publish(Slice.of(channel), Slice.of(message));
    else pubsub.publishToShard(Slice.of(channel), Slice.of(message));
  }

  #hasShardData(): boolean {
    const { role, upstream } = this.#replication;
    return !role.master || (upstream.canResume && !this.#isForeign && !this.#parts.lifecycle.isLoading);
  }
}
