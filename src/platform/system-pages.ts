import { bytesAt } from '#runtime/bytes';
import type { PageSource } from '../structures/arena/pages.ts';

/** A large block from malloc starts 16 bytes into a cache line. Skipping the rest keeps each hash bucket within one. */
const ALIGNMENT_BYTES = 48;

/** Pages from the system. One that is released goes back whenever the application next has a garbage collection. */
export class SystemPages implements PageSource {
  acquire(bytes: number): Uint8Array | undefined {
    try {
      return bytesAt(new ArrayBuffer(ALIGNMENT_BYTES + bytes), ALIGNMENT_BYTES);
    } catch {
      return undefined;
    }
  }

  release(_page: Uint8Array): void {}
}
