import type { Arena } from '../structures/arena/arena.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import type { Random } from '../structures/random.ts';
import { cellOf } from '../values/cell.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';

const CLOCK_MASK = 0xffffff;
const MINUTE_MASK = 0xffff;
const COUNTER_BITS = 8;
export const MAX_FREQUENCY = (1 << COUNTER_BITS) - 1;
/** A new key starts above the coldest, so that it has time to be used. */
const FIRST_FREQUENCY = 5;

/**
 * Keeps each key's 24 access bits, in one of two ways:
 *
 *     LRU  | second of the last use: 24 |
 *     LFU  | minute of the last use: 16 | logarithmic counter: 8 |
 */
export class AccessClock {
  /** Off while a command runs for a client that set NO-TOUCH. */
  isTouching = true;
  /** On under an LFU policy. */
  countsFrequency = false;
  /** On under an LRU or LRM policy. */
  evictsByIdleTime = false;
  /** On under an LRM policy, where a key's idle time runs from its last change. */
  marksChangesOnly = false;
  /** `lfu-log-factor` and `lfu-decay-time`. */
  logFactor = 0;
  decayMinutes = 0;
  readonly #arena: Arena;
  readonly #random: Random;
  #seconds = 0;
  #minutes = 0;

  constructor(arena: Arena, random: Random) {
    this.#arena = arena;
    this.#random = random;
  }

  get seconds(): number {
    return this.#seconds;
  }

  /** Time is taken from the server's regular tick, so that reading a key reads no clock. */
  tick(nowMs: number): void {
    this.#seconds = Math.floor(nowMs / 1000) & CLOCK_MASK;
    this.#minutes = Math.floor(nowMs / 60_000) & MINUTE_MASK;
  }

  start(entry: Pointer): void {
    if (this.countsFrequency) this.setFrequency(entry, FIRST_FREQUENCY);
    else keyEntry.setAccess(this.#arena, entry, this.#seconds);
  }

  /** Like `start`, for a key that brings its history. Only the kind that is being kept counts. */
  restore(entry: Pointer, idleSeconds: number | undefined, frequency: number | undefined): void {
    if (this.countsFrequency) this.setFrequency(entry, frequency ?? FIRST_FREQUENCY);
    else keyEntry.setAccess(this.#arena, entry, (this.#seconds - Math.min(idleSeconds ?? 0, CLOCK_MASK)) & CLOCK_MASK);
  }

  touch(entry: Pointer): void {
    if (!this.isTouching || this.marksChangesOnly) return;
    if (!this.countsFrequency) return keyEntry.setAccess(this.#arena, entry, this.#seconds);
    const frequency = this.frequency(entry);
    const odds = Math.max(0, frequency - FIRST_FREQUENCY) * this.logFactor + 1;
    this.setFrequency(
      entry,
      frequency < MAX_FREQUENCY && this.#random.fraction() * odds < 1 ? frequency + 1 : frequency,
    );
  }

  idleSecondsOf(value: ReadOnly<Value>): number {
    return this.idleSeconds(cellOf(value).entry);
  }

  frequencyOf(value: ReadOnly<Value>): number {
    return this.frequency(cellOf(value).entry);
  }

  idleSeconds(entry: Pointer): number {
    return (this.#seconds - keyEntry.access(this.#arena, entry)) & CLOCK_MASK;
  }

  /** The counter, less what it has lost since the last use. */
  frequency(entry: Pointer): number {
    const bits = keyEntry.access(this.#arena, entry);
    const idleMinutes = (this.#minutes - (bits >> COUNTER_BITS)) & MINUTE_MASK;
    const lost = idleMinutes === 0 || this.decayMinutes === 0 ? 0 : Math.floor(idleMinutes / this.decayMinutes);
    return Math.max(0, (bits & MAX_FREQUENCY) - lost);
  }

  setFrequency(entry: Pointer, frequency: number): void {
    keyEntry.setAccess(this.#arena, entry, (this.#minutes << COUNTER_BITS) | frequency);
  }
}
