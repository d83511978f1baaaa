import { type Client, NO_SLOT } from '../../engine/clients/client.ts';
import type { Setting } from '../../engine/config/setting.ts';
import type { Command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import type { Slice } from '../../protocol/slice.ts';
import { SLOT_COUNT, slotOf } from '../../protocol/slots.ts';
import type { Replication } from '../../replication/feature.ts';
import type { Bus } from '../bus/bus.ts';
import { type SlotMetricGroup, slotStatsEnabled } from '../settings.ts';

/** MULTI, as a client sends it. */
const MULTI_BYTES = 15;

export type SlotStatsParts = Pick<
  Engine,
  'blocking' | 'config' | 'effects' | 'executor' | 'keyMemory' | 'keyspace' | 'pubsub' | 'stats'
>;

type Counter = 'cpu-usec' | 'network-bytes-in' | 'network-bytes-out';

/** What each slot has cost this node, for CLUSTER SLOT-STATS. It listens to commands only while a setting asks. */
export class SlotStats {
  readonly #parts: SlotStatsParts;
  readonly #bus: Bus;
  readonly #replication: Replication;
  readonly #groups: Setting<readonly SlotMetricGroup[]>;
  /** By slot. One is there only while its group is enabled. */
  readonly #counters: Partial<Record<Counter, Float64Array>> = {};
  // Of the running transaction or script: the slot of its keys so far, whether it has left that, and its queue's size.
  #slot = NO_SLOT;
  #isCrossSlot = false;
  #queuedBytes = 0;

  constructor(parts: SlotStatsParts, bus: Bus, replication: Replication) {
    this.#parts = parts;
    this.#bus = bus;
    this.#replication = replication;
    this.#groups = parts.config.of(slotStatsEnabled);
    parts.keyMemory.trackFor(this.#groups, (groups) => groups.includes('mem'));
    this.#groups.follow(this.#enable);
    parts.stats.wasReset.listen(() => this.#clear(() => true));
    bus.rerouted.listen(() => this.#clear((slot) => !this.serves(slot)));
    parts.blocking.abandoned.listen(({ slot, command, blockedCallUs }) => {
      if (command) this.#add('cpu-usec', slot, wholeMicroseconds(command, blockedCallUs));
    });
  }

  /** Whether the slot is this node's, or its master's. */
  serves(slot: number): boolean {
    const { myself, slots } = this.#bus.topology;
    return slots.ownerOf(slot) === (myself.master ?? myself);
  }

  /** The metrics that are enabled, by their names and in Redis's order. */
  get metrics(): Map<string, (slot: number) => number> {
    const { keys } = this.#parts.keyspace.databases[0];
    const metrics = new Map([['key-count', (slot: number): number => keys.sizeOfSlot(slot)]]);
    if (this.#groups.value.includes('mem'))
      metrics.set('memory-bytes', (slot) => (keys.sizeOfSlot(slot) > 0 ? (keys.sizes.slotBytes?.[slot] ?? 0) : 0));
    for (const [name, counts] of Object.entries(this.#counters)) if (counts) metrics.set(name, (slot) => counts[slot]);
    return metrics;
  }

  readonly #enable = (groups: readonly SlotMetricGroup[]): void => {
    const { executor, pubsub } = this.#parts;
    const keep = (name: Counter, group: SlotMetricGroup): void => {
      this.#counters[name] = groups.includes(group)
        ? (this.#counters[name] ?? new Float64Array(SLOT_COUNT))
        : undefined;
    };
    keep('cpu-usec', 'cpu');
    keep('network-bytes-in', 'net');
    keep('network-bytes-out', 'net');
    executor.finished.toggle(this.#onFinished, groups.includes('cpu') || groups.includes('net'));
    pubsub.shardDelivered.toggle(this.#onDelivered, groups.includes('net'));
  };

  #clear(isCleared: (slot: number) => boolean): void {
    for (const counts of Object.values(this.#counters))
      for (let slot = 0; counts && slot < SLOT_COUNT; slot++) if (isCleared(slot)) counts[slot] = 0;
  }

  #add(counter: Counter, slot: number, amount: number): void {
    const counts = this.#counters[counter];
    if (counts && slot >= 0) counts[slot] += amount;
  }

  /** A transaction or a script counts as one command, and not at all if it has used several slots. */
  readonly #onFinished = (client: Client, command: Command, args: Args): void => {
    const { effects, executor } = this.#parts;
    const isOutermost = executor.depth === 0;
    this.#noteSlot(isOutermost && !client.mustBeObeyed ? client.slot : slotOfFirstKey(command, args));
    if (!isOutermost) {
      if (client.kind !== 'script') this.#queuedBytes += args.wireLength;
      return;
    }
    const slot = this.#isCrossSlot || client.kind === 'loader' ? NO_SLOT : this.#slot;
    const transactionBytes = command.name === 'exec' ? MULTI_BYTES + this.#queuedBytes : 0;
    const replyBytes = client.kind === 'master' ? 0 : executor.lastReplyBytes;
    this.#add('cpu-usec', slot, wholeMicroseconds(command, executor.lastDurationUs));
    this.#add('network-bytes-in', slot, args.wireLength + transactionBytes);
    this.#add('network-bytes-out', slot, replyBytes + effects.pendingBytes * this.#replication.replicas.all.length);
    this.#slot = NO_SLOT;
    this.#isCrossSlot = false;
    this.#queuedBytes = 0;
  };

  #noteSlot(slot: number): void {
    if (slot === NO_SLOT) return;
    this.#isCrossSlot ||= this.#slot !== NO_SLOT && this.#slot !== slot;
    this.#slot = slot;
  }

  readonly #onDelivered = (channel: Slice, bytes: number): void => {
    this.#add('network-bytes-out', slotOf(channel), bytes);
  };
}

/** What a call has just added to its command's rounded total. So the slots add up to INFO commandstats exactly. */
function wholeMicroseconds({ stats }: Command, durationUs: number): number {
  return Math.round(stats.durationUs) - Math.round(stats.durationUs - durationUs);
}

function slotOfFirstKey(command: Command, args: Args): number {
  const [first] = command.keysIn(args) ?? [];
  return first ? slotOf(args.at(first.index)) : NO_SLOT;
}
