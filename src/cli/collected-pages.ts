import { MessageChannel } from 'node:worker_threads';
import { LimitedPages } from '../platform/limited-pages.ts';
import { PAGE_BYTES } from '../structures/arena/pointer.ts';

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
 * Pages for the owner of a process. A released one goes back with a collection, which this brings on. Detaching it
 * would be quicker, but after a process's first detachment V8 recompiles all code to check each access to memory,
 * and commands are a tenth slower for good. So that is left for a page which outlives its collections.
 */
export class CollectedPages extends LimitedPages {
  #released: ReleasedPage[] = [];
  #isCollecting = false;

  override release(page: Uint8Array): void {
    super.release(page);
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
