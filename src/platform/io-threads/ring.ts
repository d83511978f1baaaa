import { Block } from '../../protocol/block.ts';

// Shared memory:  | published | released | wants room | reader is awake | messages ... |
// A message:      | kind | socket | length | payload, padded to 4 bytes |
// Every field is 32 bits. A message is never split: where it would pass the end, WRAP sends the reader to the start.
const PUBLISHED = 0;
const RELEASED = 1;
const WANTS_ROOM = 2;
const IS_AWAKE = 3;
const STATE_BYTES = 64;
const HEADER_BYTES = 12;
const WRAP = -1;

/** Takes one message. The payload is only borrowed. */
export type MessageHandler = (kind: number, socket: number, block: Block, start: number, end: number) => void;

function messageBytes(payloadBytes: number): number {
  return HEADER_BYTES + ((payloadBytes + 3) & ~3);
}

/** A queue of messages in shared memory. One thread writes and one reads, each through a Ring of its own. */
export class Ring {
  readonly #state: Int32Array;
  readonly #block: Block;
  readonly #capacity: number;
  #writeAt = 0;
  #readAt = 0;

  constructor(memory: SharedArrayBuffer) {
    this.#state = new Int32Array(memory, 0, STATE_BYTES / 4);
    this.#block = new Block(Buffer.from(memory, STATE_BYTES));
    this.#capacity = memory.byteLength - STATE_BYTES;
  }

  /** The capacity must be a multiple of 4, and more than twice the largest message. */
  static allocate(capacityBytes: number): SharedArrayBuffer {
    return new SharedArrayBuffer(STATE_BYTES + capacityBytes);
  }

  // For the writer.

  fits(payloadBytes: number): boolean {
    return this.#placeFor(payloadBytes) >= 0;
  }

  /** Adds a message, unless there is no room. The reader sees it after `publish`. */
  write(kind: number, socket: number, source: Block, start: number, end: number): boolean {
    const at = this.#placeFor(end - start);
    if (at < 0) return false;
    const { view } = this.#block;
    if (at !== this.#writeAt) view.setInt32(this.#writeAt, WRAP, true);
    view.setInt32(at, kind, true);
    view.setInt32(at + 4, socket, true);
    view.setInt32(at + 8, end - start, true);
    source.copy(start, end, this.#block, at + HEADER_BYTES);
    this.#writeAt = at + messageBytes(end - start);
    return true;
  }

  /** Returns whether there was anything new. */
  publish(): boolean {
    return Atomics.exchange(this.#state, PUBLISHED, this.#writeAt) !== this.#writeAt;
  }

  /** Marks the reader as awake, and returns whether it slept. */
  rouseReader(): boolean {
    return Atomics.exchange(this.#state, IS_AWAKE, 1) === 0;
  }

  askForRoom(): void {
    Atomics.store(this.#state, WANTS_ROOM, 1);
  }

  // For the reader.

  get hasMessages(): boolean {
    return Atomics.load(this.#state, PUBLISHED) !== this.#readAt;
  }

  /** Hands over the messages that are published by now, and frees their room. */
  read(handle: MessageHandler): void {
    const block = this.#block;
    const { view } = block;
    const published = Atomics.load(this.#state, PUBLISHED);
    while (this.#readAt !== published) {
      const at = view.getInt32(this.#readAt, true) === WRAP ? 0 : this.#readAt;
      const length = view.getInt32(at + 8, true);
      const start = at + HEADER_BYTES;
      this.#readAt = at + messageBytes(length);
      handle(view.getInt32(at, true), view.getInt32(at + 4, true), block, start, start + length);
    }
    Atomics.store(this.#state, RELEASED, published);
  }

  /** Whether the writer has asked for room since the last call. */
  takeRoomRequest(): boolean {
    return Atomics.exchange(this.#state, WANTS_ROOM, 0) === 1;
  }

  markAwake(isAwake: boolean): void {
    Atomics.store(this.#state, IS_AWAKE, isAwake ? 1 : 0);
  }

  /** A gap always stays behind a message: for a WRAP, and so that a full ring does not look empty. */
  #placeFor(payloadBytes: number): number {
    const bytes = messageBytes(payloadBytes);
    const at = this.#writeAt;
    const released = Atomics.load(this.#state, RELEASED);
    if (at < released) return at + bytes < released ? at : -1;
    if (at + bytes < this.#capacity) return at;
    return bytes < released ? 0 : -1;
  }
}
