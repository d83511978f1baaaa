import type { Arena } from '../structures/arena/arena.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/key-entry.ts';

const CLOCK_MASK = 0xffffff;

/** Keeps each key's 24 access bits: the second in which it was last used. */
export class AccessClock {
  /** Off while a command runs for a client that set NO-TOUCH. */
  isTouching = true;
  readonly #arena: Arena;
  #seconds = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get seconds(): number {
    return this.#seconds;
  }

  /** Time is taken from the server's regular tick, so that reading a key reads no clock. */
  tick(nowMs: number): void {
    this.#seconds = Math.floor(nowMs / 1000) & CLOCK_MASK;
  }

  start(entry: Pointer): void {
    keyEntry.setAccess(this.#arena, entry, this.#seconds);
  }

  touch(entry: Pointer): void {
    if (this.isTouching) this.start(entry);
  }

  idleSeconds(entry: Pointer): number {
    return (this.#seconds - keyEntry.access(this.#arena, entry)) & CLOCK_MASK;
  }
}
