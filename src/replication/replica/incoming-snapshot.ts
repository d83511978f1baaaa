import type { Link } from '../../engine/host.ts';
import { concatBytes, equalBytes, zeroBytes } from '../../protocol/bytes.ts';
import type { Framing } from './handshake.ts';

/** With more than this waiting to be loaded, the master has to wait. */
const MAX_QUEUED_BYTES = 16 * 1024 * 1024;
const PIECE_BYTES = 256 * 1024;

/** The bytes of a snapshot, between the socket and the loader. It finds their end without reading them. */
export class IncomingSnapshot {
  receivedBytes = 0;
  isComplete = false;
  /** What arrived after the snapshot: the start of the stream. */
  readonly following: Uint8Array[] = [];
  readonly #framing: Framing;
  readonly #socket: Link;
  readonly #queue: Uint8Array[] = [];
  #queuedBytes = 0;
  /** The last bytes so far, which may turn out to be the end mark. */
  #tail = zeroBytes(0);
  #failure: Error | undefined = undefined;
  #wake: (() => void) | undefined = undefined;

  constructor(framing: Framing, socket: Link) {
    this.#framing = framing;
    this.#socket = socket;
  }

  /** The length of the RDB alone, once it is complete. */
  get rdbBytes(): number {
    return this.receivedBytes - this.#tail.length;
  }

  /** Whether the wait is for the loader, and not for the master. */
  get isBacklogged(): boolean {
    return this.isComplete || this.#queuedBytes > MAX_QUEUED_BYTES;
  }

  push(bytes: Uint8Array): void {
    const own = this.isComplete ? 0 : this.#frame(bytes);
    if (own > 0) this.#queue.push(bytes.subarray(0, own));
    if (own < bytes.length) this.following.push(bytes.subarray(own));
    this.#queuedBytes += bytes.length;
    if (this.#queuedBytes > MAX_QUEUED_BYTES) this.#socket.pause();
    this.#wake?.();
  }

  /** Has the next read fail. */
  fail(error: Error): void {
    this.#failure = error;
    this.#wake?.();
  }

  /** Resolves to undefined at the end. */
  readonly read = async (): Promise<Uint8Array | undefined> => {
    while (!this.#failure && !this.isComplete && this.#queue.length === 0) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    if (this.#failure) throw this.#failure;
    const pieces: Uint8Array[] = [];
    let size = 0;
    for (; size < PIECE_BYTES && this.#queue.length > 0; size += pieces[pieces.length - 1].length)
      pieces.push(this.#queue.shift() as Uint8Array);
    this.#queuedBytes -= size;
    if (this.#queuedBytes <= MAX_QUEUED_BYTES) this.#socket.resume();
    return pieces.length > 1 ? concatBytes(pieces) : pieces[0];
  };

  /** Returns how many of the bytes belong to the snapshot. */
  #frame(bytes: Uint8Array): number {
    const framing = this.#framing;
    if ('sizeBytes' in framing) {
      const own = Math.min(bytes.length, framing.sizeBytes - this.receivedBytes);
      this.receivedBytes += own;
      this.isComplete = this.receivedBytes === framing.sizeBytes;
      return own;
    }
    // After the mark a master sends nothing until it is acknowledged, so the mark ends a read.
    const { length } = framing.endMark;
    this.#tail = concatBytes([this.#tail, bytes.subarray(-length)]).subarray(-length);
    this.receivedBytes += bytes.length;
    this.isComplete = equalBytes(this.#tail, framing.endMark);
    return bytes.length;
  }
}
