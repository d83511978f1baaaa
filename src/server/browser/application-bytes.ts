// The package has one set of types, which names Node's Buffer and Duplex. A page gets the parts that docs/hosts.md lists.

import { runSoon } from '#runtime/timers';
import { copyBytes, encodeUtf8 } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import { invalidArgument } from '../api-error.ts';
import { isBytes } from '../embedding/in-process-client.ts';
import type { OpenPipe, Pipe } from '../embedding/pipe.ts';
import type * as node from '../node/application-bytes.ts';

export const asBuffer = ((bytes) => bytes) as typeof node.asBuffer;

export const openStream = ((open: OpenPipe): unknown => new PageStream(open)) as typeof node.openStream;

type Listener = (bytes?: Uint8Array) => void;

/** As with Node's streams, what arrives is kept until something listens for it. */
class PageStream {
  destroyed = false;
  readonly #pipe: Pipe;
  readonly #listeners = new Map<string, Map<Listener, { readonly isOnce: boolean }>>();
  readonly #arrived: Uint8Array[] = [];
  #hasEnded = false;

  constructor(open: OpenPipe) {
    this.#pipe = open('client', {
      data: (bytes) => {
        this.#arrived.push(copyBytes(bytes));
        runSoon(this.#flow);
      },
      closed: (isAbrupt) => {
        this.#hasEnded = !isAbrupt;
        runSoon(isAbrupt ? () => this.destroy() : this.#flow);
      },
    });
  }

  write(chunk: string | Uint8Array): boolean {
    if (typeof chunk !== 'string' && !isBytes(chunk)) throw invalidArgument('write takes a string or a Uint8Array');
    if (!this.destroyed) this.#pipe.write(Slice.of(typeof chunk === 'string' ? encodeUtf8(chunk) : copyBytes(chunk)));
    return !this.destroyed;
  }

  end(chunk?: string | Uint8Array): this {
    if (chunk !== undefined) this.write(chunk);
    this.#pipe.end();
    return this;
  }

  destroy(): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.#pipe.destroy();
    runSoon(() => this.#emit('close'));
    return this;
  }

  on(event: string, listener: Listener): this {
    return this.#add(event, listener, false);
  }

  once(event: string, listener: Listener): this {
    return this.#add(event, listener, true);
  }

  off(event: string, listener: Listener): this {
    this.#listeners.get(event)?.delete(listener);
    return this;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    let settle: Listener = () => {};
    this.once('close', () => settle());
    try {
      while (!this.destroyed) {
        const bytes = await new Promise<Uint8Array | undefined>((resolve) => {
          settle = resolve;
          this.once('data', resolve);
        });
        if (bytes) yield bytes;
      }
    } finally {
      this.destroy();
    }
  }

  #add(event: string, listener: Listener, isOnce: boolean): this {
    this.#listeners.set(event, (this.#listeners.get(event) ?? new Map()).set(listener, { isOnce }));
    runSoon(this.#flow);
    return this;
  }

  #emit(event: string, bytes?: Uint8Array): void {
    for (const [listener, { isOnce }] of [...(this.#listeners.get(event) ?? [])]) {
      if (isOnce) this.off(event, listener);
      listener(bytes);
    }
  }

  readonly #flow = (): void => {
    while (!this.destroyed && this.#arrived.length > 0 && this.#listeners.get('data')?.size)
      this.#emit('data', this.#arrived.shift());
    if (this.destroyed || this.#arrived.length > 0) return;
    if (!this.#hasEnded) return this.#pipe.taken();
    this.#emit('end');
    this.destroy();
  };
}
