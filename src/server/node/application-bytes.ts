import { Duplex } from 'node:stream';
import { runSoon } from '#runtime/timers';
import { Slice } from '../../protocol/slice.ts';
import type { OpenPipe, Pipe } from '../embedding/pipe.ts';

export { asBuffer } from '../../runtime/node/bytes.ts';

/** What `connect()` returns. */
export function openStream(open: OpenPipe): Duplex {
  return new InProcessStream(open);
}

class InProcessStream extends Duplex {
  readonly #pipe: Pipe;

  constructor(open: OpenPipe) {
    super({ allowHalfOpen: false });
    this.#pipe = open('client', {
      data: (bytes) => runSoon((copy) => this.push(copy), Buffer.from(bytes)),
      closed: (isAbrupt) => runSoon(() => (isAbrupt ? this.destroy() : this.push(null))),
    });
  }

  // Clients that expect a socket call these.

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.#pipe.write(Slice.of(Buffer.concat(chunks.map(({ chunk }) => chunk))));
    done();
  }

  override _final(done: () => void): void {
    this.#pipe.end();
    done();
  }

  override _read(): void {
    this.#pipe.taken();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#pipe.destroy();
    done(error);
  }
}
