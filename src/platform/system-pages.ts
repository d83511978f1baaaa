import { MessageChannel } from 'node:worker_threads';
import type { PageSource } from '../structures/arena/pages.ts';
import { PAGE_BYTES } from '../structures/arena/pointer.ts';
import { setTimeout } from './real-timers.ts';

/** A large block from malloc starts 16 bytes into a cache line. Skipping the rest keeps each hash bucket within one. */
const ALIGNMENT_BYTES = 48;
/** V8 starts a collection, in small steps, when memory outside its heap has grown by 64 MB. */
const PRESSURE_BYTES = 65 * 1024 * 1024;
/** Pages that are released within this time share a collection. */
const GATHERING_MS = 10;
const COLLECTION_MS = 250;
const MAX_COLLECTIONS = 3;

interface ReleasedPage {
  readonly memory: WeakRef<ArrayBuffer>;
  collections: number;
}

/**
 * Pages from the system. One that is released goes back with a garbage collection, which this brings on. Detaching it
 * would be quicker, but after a process's first detachment V8 recompiles all code to check each access to memory,
 * and commands are a tenth slower for good. So that is left for a page which outlives its collections.
 */
export class SystemPages implements PageSource {
  #released: ReleasedPage[] = [];
  #isCollecting = false;

  acquire(bytes: number): Buffer | undefined {
    try {
      return Buffer.from(new ArrayBuffer(ALIGNMENT_BYTES + bytes), ALIGNMENT_BYTES);
    } catch {
      return undefined;
    }
  }

  release(page: Buffer): void {
    if (page.length < PAGE_BYTES) return;
    this.#released.push({ memory: new WeakRef(page.buffer as ArrayBuffer), collections: 0 });
    this.#collectSoon();
  }

  #collectSoon(): void {
    if (this.#isCollecting || this.#released.length === 0) return;
    this.#isCollecting = true;
    setTimeout(() => this.#collect(), GATHERING_MS).unref();
  }

  #collect(): void {
    for (const page of this.#released) page.collections++;
    // Nothing touches it, so it is never resident.
    this.acquire(PRESSURE_BYTES);
    setTimeout(() => this.#seeToSurvivors(), COLLECTION_MS).unref();
  }

  #seeToSurvivors(): void {
    this.#released = this.#released.filter(({ memory, collections }) => {
      const survivor = memory.deref();
      if (survivor && collections >= MAX_COLLECTIONS) detach(survivor);
      return survivor !== undefined && collections < MAX_COLLECTIONS;
    });
    this.#isCollecting = false;
    this.#collectSoon();
  }
}

/** Memory that is sent to a closed port is freed at once. */
function detach(memory: ArrayBuffer): void {
  const { port1 } = new MessageChannel();
  port1.close();
  port1.postMessage(null, [memory]);
}
