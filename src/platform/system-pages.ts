import { MessageChannel } from 'node:worker_threads';
import type { PageSource } from '../structures/arena/pages.ts';
import { PAGE_BYTES } from '../structures/arena/pointer.ts';

/** A large block from malloc starts 16 bytes into a cache line. Skipping the rest keeps each hash bucket within one. */
const ALIGNMENT_BYTES = 48;

export const systemPages: PageSource = {
  acquire(bytes) {
    try {
      return Buffer.from(new ArrayBuffer(ALIGNMENT_BYTES + bytes), ALIGNMENT_BYTES);
    } catch {
      return undefined;
    }
  },

  // A dropped page would wait for the garbage collector. One sent to a closed port is freed at once.
  release(page) {
    if (page.length < PAGE_BYTES) return;
    const { port1 } = new MessageChannel();
    port1.close();
    port1.postMessage(null, [page.buffer as ArrayBuffer]);
  },
};
