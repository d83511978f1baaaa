import { Victims } from '../../keyspace/eviction/victims.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Client } from '../clients/client.ts';
import type { Command } from '../dispatch/command.ts';
import type { Guard } from '../dispatch/guards.ts';
import type { Engine } from '../engine.ts';
import { Stopwatch } from './stopwatch.ts';

export type KeyEvictionParts = Pick<
  Engine,
  | 'background'
  | 'effects'
  | 'executor'
  | 'guards'
  | 'keyspace'
  | 'latency'
  | 'lifecycle'
  | 'memory'
  | 'pauses'
  | 'timer'
>;

const OUT_OF_MEMORY = "OOM command not allowed when used memory > 'maxmemory'.";
/** The timer is read once for so many keys. */
const BATCH_KEYS = 16;
/** Eviction goes this far below the limit, so that a few commands share the cost of starting it. */
const MARGIN_SHARE = 1 / 4096;
const MAX_MARGIN_BYTES = 16 * 1024;
/** When writes outrun eviction by more than this share of the limit, a command waits up to CATCH_UP_MS. */
const MAX_LAG_SHARE = 1 / 32;
const CATCH_UP_MS = 8;

/** How long `maxmemory-eviction-tenacity` lets a command wait. */
function budgetMs(tenacity: number): number {
  if (tenacity === 100) return Number.POSITIVE_INFINITY;
  return tenacity <= 10 ? tenacity * 0.05 : 0.5 * 1.15 ** (tenacity - 10);
}

/** Holds `maxmemory`: evicts before each command, goes on in the background, and refuses writes when nothing can go. */
export class KeyEviction {
  readonly victims: Victims;
  /** The time spent over the limit. */
  readonly exceeded: Stopwatch;
  evictedKeys = 0;
  /** How an eviction is propagated. */
  deletion: 'DEL' | 'UNLINK' = 'DEL';
  readonly #parts: KeyEvictionParts;
  #limitBytes = 0;
  #budgetMs = 0;
  /** The excess that a lowered limit left, which is worked off without haste. */
  #backlogBytes = 0;
  /** Whether the last command found too much memory in use, and nothing to free. */
  #isFull = false;

  constructor(parts: KeyEvictionParts) {
    this.#parts = parts;
    this.victims = new Victims(parts.keyspace);
    this.exceeded = new Stopwatch(parts.timer);
  }

  set tenacity(tenacity: number) {
    this.#budgetMs = budgetMs(tenacity);
  }

  /** 0 is no limit. */
  set limitBytes(bytes: number) {
    const { background, guards, keyspace } = this.#parts;
    this.#limitBytes = bytes || Number.POSITIVE_INFINITY;
    this.#backlogBytes = Number.POSITIVE_INFINITY;
    this.#isFull = false;
    this.exceeded.stop();
    guards.toggle('memory', this.#guard, bytes > 0);
    keyspace.gate.keyDropped.toggle(this.#propagate, bytes > 0);
    if (bytes > 0) background.add(this.#evictInBackground);
  }

  readonly #guard: Guard = (client, command) => {
    // Nothing is evicted inside a script, whose calls are judged by the state in which it began.
    if (this.#parts.executor.depth > 0) return client.kind === 'script' ? this.#verdict(client, command) : undefined;
    if (this.#evict(this.#budgetMs, CATCH_UP_MS)) this.#parts.background.add(this.#evictInBackground);
    return this.#verdict(client, command);
  };

  readonly #evictInBackground = (): boolean => this.#evict(0, 0);

  #verdict(client: Client, command: Command): string | undefined {
    return this.#isFull && !client.mustBeObeyed && client.wouldRun(command, needsMemory) ? OUT_OF_MEMORY : undefined;
  }

  /** Returns whether time ran out with more to do. */
  #evict(patienceMs: number, catchUpMs: number): boolean {
    const { executor, lifecycle, memory, pauses } = this.#parts;
    this.#isFull = false;
    let excessBytes = memory.countedBytes - this.#limitBytes;
    if (excessBytes > 0) {
      memory.releaseSpareBuffers();
      excessBytes = memory.countedBytes - this.#limitBytes;
    }
    if (excessBytes <= 0) {
      this.#backlogBytes = 0;
      this.exceeded.stop();
      return false;
    }
    if (pauses.isActive || lifecycle.isLoading || memory.evictionVetoes.isAnyRaised) {
      this.#backlogBytes = excessBytes;
      return false;
    }
    const marginBytes = Math.min(MAX_MARGIN_BYTES, Math.floor(this.#limitBytes * MARGIN_SHARE));
    const leftBytes = this.#free(excessBytes + marginBytes, patienceMs, catchUpMs) - marginBytes;
    this.#isFull &&= leftBytes > 0;
    this.#backlogBytes = this.#isFull ? leftBytes : Math.min(this.#backlogBytes, Math.max(0, leftBytes));
    if (leftBytes > 0) this.exceeded.start();
    else this.exceeded.stop();
    executor.startTiming();
    return leftBytes > 0 && !this.#isFull;
  }

  /**
   * Returns how much of the excess is left. Only the arena is watched meanwhile: the notifications that
   * evictions cause also take memory, and must not cause more of them.
   */
  #free(excessBytes: number, patienceMs: number, catchUpMs: number): number {
    const { keyspace, latency, timer } = this.#parts;
    const { reclaimer, store } = keyspace.gate;
    const targetBytes = store.arena.usedBytes - excessBytes;
    let startMs: number | undefined;
    this.victims.begin();
    for (let batch = 0; store.arena.usedBytes > targetBytes && !this.#isFull; ) {
      // What is already deleted goes before any key does.
      if (reclaimer.isBusy) reclaimer.step();
      else if (this.#evictKey() && ++batch % BATCH_KEYS !== 0) continue;
      const nowMs = timer.nowMs();
      startMs ??= nowMs;
      const lagBytes = store.arena.usedBytes - targetBytes - this.#backlogBytes;
      if (nowMs - startMs >= Math.max(patienceMs, lagBytes > this.#limitBytes * MAX_LAG_SHARE ? catchUpMs : 0)) break;
    }
    if (startMs !== undefined) latency.report('eviction-cycle', timer.nowMs() - startMs);
    return store.arena.usedBytes - targetBytes;
  }

  #evictKey(): boolean {
    const { effects, keyspace } = this.#parts;
    this.#isFull = !this.victims.evictOne();
    if (this.#isFull) return false;
    this.evictedKeys++;
    // Not `dispatcher.settle`, whose listeners would take the command that is about to run for ended.
    keyspace.gate.openValues.clear();
    effects.commit(false);
    return true;
  }

  readonly #propagate = (dbIndex: number, key: Slice, reason: 'expired' | 'evicted'): void => {
    const { effects } = this.#parts;
    if (reason === 'evicted' && effects.isHeard) effects.also(dbIndex, [this.deletion, key]);
  };
}

function needsMemory(command: Command): boolean {
  return command.has('denyoom');
}
