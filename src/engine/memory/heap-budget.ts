import { CommandError } from '../../protocol/command-error.ts';
import type { HeapGauge } from '../host.ts';

export const HEAP_FULL = new CommandError(
  "OOM command not allowed when the JavaScript heap is nearly full. Node's --max-old-space-size sets its limit.",
);

// Shares of the heap's limit.
/** For one server's lasting objects, which leaves its commands room to work in. */
const LASTING_SHARE = 0.5;
/** For everything in the process. V8 may give up from 80% on. */
const USABLE_SHARE = 0.75;
/** Lower than that, so that a script near the limit does not cause a collection at every check. */
const USABLE_SHARE_AFTER_COLLECTION = 0.65;
/** A server may keep this much, and a command take this much, however full the application has made the heap. */
const ASSURED_LASTING_SHARE = 1 / 256;
const ASSURED_COMMAND_SHARE = 1 / 64;

/** Reading the gauge costs a microsecond or so, and is done once for this many bytes. */
const BYTES_PER_READING = 256 * 1024;
const NOT_READ = -1;

/**
 * V8 ends the process when its heap is full. So objects that grow with a client's input are announced here before
 * they are made, and refused while there is no room for them. The sizes may be rough, since the gauge has the last
 * word: it also sees the application's objects and those of other servers.
 */
export class HeapBudget {
  /** What has been claimed and not released. */
  claimedBytes = 0;
  readonly #gauge: HeapGauge;
  readonly #mayRefuse: () => boolean;
  #unreadClaimBytes = 0;
  #unreadBorrowedBytes = 0;
  /** Since the last command ended. */
  #releasedBytes = 0;
  /** The last claim found the heap full, so another collection would only waste time. */
  #wasFull = false;
  #isKeeping = false;
  /** The unclaimed part of the heap, at the lowest that the running command has seen it. */
  #unclaimedAtStart = NOT_READ;

  /** `mayRefuse` is false for loaders and a master's stream, whose commands were accepted elsewhere. */
  constructor(gauge: HeapGauge, mayRefuse: () => boolean) {
    this.#gauge = gauge;
    this.#mayRefuse = mayRefuse;
  }

  get limitBytes(): number {
    return this.#gauge.limitBytes;
  }

  get usedBytes(): number {
    return this.#gauge.usedBytes();
  }

  /** For objects that outlive their command, until `release`. Throws an OOM error, so call it before any change. */
  claim(bytes: number): void {
    this.requireRoom(bytes);
    this.claimedBytes += bytes;
  }

  /** The first half of `claim`, for a command that makes many objects and must be refused whole. */
  requireRoom(bytes: number): void {
    if (bytes > 0 && !this.canClaim(bytes) && this.#mayRefuse()) throw HEAP_FULL;
  }

  /** The second half, which never throws. */
  claimUnchecked(bytes: number): void {
    this.claimedBytes += bytes;
  }

  /** For a caller that can do without, or that runs outside any command. */
  canClaim(bytes: number): boolean {
    const total = this.claimedBytes + bytes;
    if (total > this.limitBytes * LASTING_SHARE) return false;
    this.#unreadClaimBytes += bytes;
    if (this.#unreadClaimBytes < BYTES_PER_READING || total < this.limitBytes * ASSURED_LASTING_SHARE) return true;
    this.#wasFull = !this.#fits(bytes, this.usedBytes, !this.#wasFull);
    this.#unreadClaimBytes = this.#wasFull ? BYTES_PER_READING : 0;
    return !this.#wasFull;
  }

  release(bytes: number): void {
    this.#releasedBytes += bytes;
    this.claimedBytes -= bytes;
  }

  /**
   * For objects that end with the running command. Throws an OOM error, so call it before any change: once for all
   * of them, or for each in a loop, where it costs an addition.
   */
  borrow(bytes: number): void {
    this.#unreadBorrowedBytes += bytes;
    if (this.#unreadBorrowedBytes < BYTES_PER_READING) return;
    this.#unreadBorrowedBytes = 0;
    this.requireWorkingRoom(bytes);
  }

  /** The same, always reading the gauge. */
  requireWorkingRoom(bytes: number): void {
    if (!this.hasRoom(bytes) && this.#mayRefuse()) throw HEAP_FULL;
  }

  /** Whether the running command can take this much more. It always reads the gauge. */
  hasRoom(bytes: number): boolean {
    const { usedBytes } = this;
    if (this.#isKeeping) return this.#fits(bytes, usedBytes, true);
    const unclaimed = Math.max(0, usedBytes - this.claimedBytes);
    if (this.#unclaimedAtStart === NOT_READ || unclaimed < this.#unclaimedAtStart) this.#unclaimedAtStart = unclaimed;
    if (unclaimed - this.#unclaimedAtStart + bytes < this.limitBytes * ASSURED_COMMAND_SHARE) return true;
    return this.#fits(bytes, usedBytes, true);
  }

  /** The running command may keep objects that it cannot count, as a Lua function does in its upvalues. */
  expectUncountedObjects(): void {
    this.#isKeeping = true;
  }

  /** For the dispatcher. What the command has made and not claimed is garbage now, and must not count against the next. */
  commandEnded(): void {
    this.#unreadBorrowedBytes = 0;
    if (this.#unclaimedAtStart !== NOT_READ || this.#releasedBytes > 0) this.#reportGarbage();
    this.#isKeeping = false;
  }

  #reportGarbage(): void {
    // Claims err on the high side, and taking live objects for garbage would be the worse mistake.
    const bytes =
      this.#unclaimedAtStart === NOT_READ
        ? this.#releasedBytes / 2
        : this.usedBytes - this.claimedBytes - this.#unclaimedAtStart;
    this.#unclaimedAtStart = NOT_READ;
    this.#releasedBytes = 0;
    if (bytes > this.limitBytes * ASSURED_COMMAND_SHARE && !this.#isKeeping) this.#gauge.noteGarbage(bytes);
  }

  #fits(bytes: number, usedBytes: number, mayCollect: boolean): boolean {
    if (usedBytes + bytes < this.limitBytes * USABLE_SHARE) return true;
    const usableBytes = this.limitBytes * USABLE_SHARE_AFTER_COLLECTION;
    if (!mayCollect || !this.#gauge.collect || bytes >= usableBytes) return false;
    this.#gauge.collect();
    return this.usedBytes + bytes < usableBytes;
  }
}

/** For a host that cannot measure its heap: it takes the heap for empty, so only the sizes that are announced count. */
export function unmeasuredHeap(limitBytes = 2 ** 31): HeapGauge {
  return { limitBytes, usedBytes: () => 0, noteGarbage() {} };
}
