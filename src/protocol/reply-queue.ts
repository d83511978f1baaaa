import { ReplyParser, type RespValue } from './reply-parser.ts';

interface Reader {
  resolve(reply: RespValue): void;
  reject(error: Error): void;
}

/** Hands a connection's replies and pushes to those who wait for them, in order. */
export class ReplyQueue {
  readonly #parser = new ReplyParser();
  readonly #hangUp: () => void;
  #readers: Reader[] = [];
  #served = 0;
  #failure: Error | undefined;

  /** `hangUp` ends the connection after a failure. */
  constructor(hangUp: () => void) {
    this.#hangUp = hangUp;
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get isAwaited(): boolean {
    return this.#readers.length > 0;
  }

  push(chunk: Uint8Array): void {
    this.#parser.push(chunk);
    this.#deliver();
  }

  read(): Promise<RespValue> {
    return new Promise((resolve, reject) => {
      this.#readers.push({ resolve, reject });
      this.#deliver();
    });
  }

  /** The replies that have arrived are still handed out. Later readers get the first failure. */
  fail(error: Error): void {
    this.#failure ??= error;
    this.#hangUp();
    this.#deliver();
  }

  #deliver(): void {
    while (this.#served < this.#readers.length) {
      const reply = this.#nextReply();
      if (reply) this.#readers[this.#served++].resolve(reply);
      else if (this.#failure) this.#readers[this.#served++].reject(this.#failure);
      else break;
    }
    if (this.#served * 2 >= this.#readers.length) {
      this.#readers = this.#readers.slice(this.#served);
      this.#served = 0;
    }
  }

  #nextReply(): RespValue | undefined {
    try {
      return this.#parser.next();
    } catch (error) {
      this.#failure ??= error as Error;
      this.#hangUp();
      return undefined;
    }
  }
}
