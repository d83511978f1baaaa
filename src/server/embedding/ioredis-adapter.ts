import type { Duplex } from 'node:stream';
import type { IoredisOptions } from './api.ts';

/** ioredis asks its `Connector` for a stream each time that it connects, and `duplicate()` passes it on. */
export function ioredisOptions(open: () => Duplex): IoredisOptions {
  class Connector {
    #stream: Duplex | undefined;

    async connect(): Promise<Duplex> {
      this.#stream = open();
      return this.#stream;
    }

    check(): boolean {
      return true;
    }

    disconnect(): void {
      this.#stream?.end();
    }
  }
  return { Connector };
}
