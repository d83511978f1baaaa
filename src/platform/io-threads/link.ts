import { Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import { setImmediate } from '../../runtime/node/real-timers.ts';
import { COPIED_REMAINDER_BYTES } from '../socket-transport.ts';
import { type MessageHandler, Ring } from './ring.ts';

/** A transport copies what it cannot send of this much, and so never holds on to a ring's memory. */
export const MAX_PAYLOAD_BYTES = COPIED_REMAINDER_BYTES;

export interface LinkParts {
  readonly incoming: SharedArrayBuffer;
  readonly outgoing: SharedArrayBuffer;
  readonly onMessage: MessageHandler;
  /** The link was full, and has room again. */
  onRoom(): void;
  /** Has the other thread call `poll` on its end. */
  wakePeer(): void;
  /** Runs a task once this thread has sent all that it will in this turn. */
  afterTurn(task: () => void): void;
}

interface HeldMessage {
  readonly kind: number;
  readonly socket: number;
  readonly payload: Block;
}

/** One thread's end of a pair of rings. It polls while messages keep coming, and sleeps otherwise. */
export class Link {
  readonly #parts: LinkParts;
  readonly #incoming: Ring;
  readonly #outgoing: Ring;
  /** What found no room, oldest first. Senders keep it short by heeding `hasRoom`. */
  readonly #held: HeldMessage[] = [];
  #isFull = false;
  #willPublish = false;
  #willPoll = false;
  #isClosed = false;

  constructor(parts: LinkParts) {
    this.#parts = parts;
    this.#incoming = new Ring(parts.incoming);
    this.#outgoing = new Ring(parts.outgoing);
  }

  /** Whether any payload would go straight into the ring. If not, `onRoom` will follow. */
  hasRoom(): boolean {
    if (!this.#isFull && !this.#outgoing.fits(MAX_PAYLOAD_BYTES)) this.#waitForRoom();
    return !this.#isFull;
  }

  /** Copies a payload of at most MAX_PAYLOAD_BYTES. Messages arrive in order, and none is dropped. */
  send(kind: number, socket: number, block = EMPTY_BLOCK, start = 0, end = 0): void {
    if (this.#held.length === 0 && this.#outgoing.write(kind, socket, block, start, end)) return this.#publishSoon();
    this.#held.push({ kind, socket, payload: new Block(Buffer.from(block.bytes.subarray(start, end))) });
    this.#waitForRoom();
  }

  sendText(kind: number, socket: number, text: string): void {
    const bytes = Buffer.from(text);
    this.send(kind, socket, new Block(bytes), 0, bytes.length);
  }

  /** Takes what has arrived, and sends what was waiting for room. */
  poll(): void {
    if (this.#isClosed) return;
    this.#incoming.read(this.#parts.onMessage);
    if (this.#incoming.takeRoomRequest()) this.#wakePeer();
    if (this.#isFull) this.#useRoom();
    this.#pollSoon();
  }

  /** Publishes what is in the ring, and stops polling. */
  close(): void {
    this.#publish();
    this.#isClosed = true;
  }

  #waitForRoom(): void {
    this.#isFull = true;
    this.#outgoing.askForRoom();
    // The peer may have emptied the ring just before the request.
    this.#pollSoon();
  }

  #useRoom(): void {
    const firstLeft = this.#held.findIndex(
      ({ kind, socket, payload }) => !this.#outgoing.write(kind, socket, payload, 0, payload.bytes.length),
    );
    this.#held.splice(0, firstLeft < 0 ? this.#held.length : firstLeft);
    this.#publishSoon();
    this.#isFull = this.#held.length > 0;
    if (this.hasRoom()) this.#parts.onRoom();
    else this.#outgoing.askForRoom();
  }

  #publishSoon(): void {
    if (this.#willPublish) return;
    this.#willPublish = true;
    this.#parts.afterTurn(this.#publish);
  }

  readonly #publish = (): void => {
    this.#willPublish = false;
    if (this.#outgoing.publish()) this.#wakePeer();
  };

  #wakePeer(): void {
    if (this.#outgoing.rouseReader()) this.#parts.wakePeer();
  }

  #pollSoon(): void {
    if (this.#willPoll) return;
    this.#willPoll = true;
    setImmediate(this.#pollOrSleep);
  }

  readonly #pollOrSleep = (): void => {
    this.#willPoll = false;
    // The mark comes before the last look, so the peer either sees it or has its work seen.
    this.#incoming.markAwake(false);
    if (!this.#incoming.hasMessages && !(this.#isFull && this.#outgoing.fits(MAX_PAYLOAD_BYTES))) return;
    this.#incoming.markAwake(true);
    this.poll();
  };
}
