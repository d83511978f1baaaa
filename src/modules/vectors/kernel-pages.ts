import { bytesAt } from '#runtime/bytes';
import type { Arena } from '../../structures/arena/arena.ts';
import type { PageSource } from '../../structures/arena/pages.ts';
import { PAGE_BYTES, type Pointer, pageOf } from '../../structures/arena/pointer.ts';
import { oneForEach } from '../one-for-each.ts';
import { KernelMemory, PAGE_OFFSET } from './kernel-memory.ts';
import { simdKernels } from './kernels/simd.ts';

/** An arena's first page is smaller, so a server with little data reserves no WebAssembly memory of its own. */
const MIN_PAGE_BYTES = 4 * 1024 * 1024;
/** Each reserves 10 GB of the process's address space, whatever its size. Further pages are plain. */
const MAX_MEMORIES = 256;

let memoryCount = 0;

/**
 * Has an arena take its new pages from WebAssembly memories, since copying each vector out would be a third of a
 * search. The host's source still grants and takes back every page. What it grants is never touched, so never resident.
 */
export class KernelPages {
  static readonly of = oneForEach((arena: Arena) => new KernelPages(arena));

  readonly #arena: Arena;
  readonly #pages = new Map<Uint8Array, { readonly memory: KernelMemory; readonly granted: Uint8Array }>();
  /** What has been looked up there, by page number. */
  #known: (KernelMemory | null | undefined)[] = [];
  #state: 'unused' | 'on' | 'refused' = 'unused';

  private constructor(arena: Arena) {
    this.#arena = arena;
  }

  turnOn(): void {
    if (this.#state !== 'unused') return;
    this.#state = 'on';
    this.#arena.wrapPageSource((host) => ({
      acquire: (bytes) => this.#acquire(host, bytes),
      release: (page) => this.#release(host, page),
    }));
  }

  /** The memory that an allocation lies in, or null for a plain page. */
  memoryOf(pointer: Pointer): KernelMemory | null {
    const known = this.#known[pageOf(pointer)];
    if (known !== undefined) return known;
    const memory = this.#pages.get(this.#arena.block(pointer).bytes)?.memory ?? null;
    this.#known[pageOf(pointer)] = memory;
    return memory;
  }

  #acquire(host: PageSource, bytes: number): Uint8Array | undefined {
    const granted = host.acquire(bytes);
    const suits = bytes >= MIN_PAGE_BYTES && bytes <= PAGE_BYTES;
    if (!granted || !suits || this.#state !== 'on' || memoryCount === MAX_MEMORIES) return granted;
    const kernels = simdKernels(PAGE_OFFSET + bytes);
    if (!kernels) {
      // V8 collects garbage before it refuses, so it is not asked again.
      this.#state = 'refused';
      return granted;
    }
    const page = bytesAt(kernels.memory, PAGE_OFFSET).subarray(0, bytes);
    this.#pages.set(page, { memory: new KernelMemory(kernels), granted });
    memoryCount++;
    return page;
  }

  #release(host: PageSource, page: Uint8Array): void {
    host.release(this.#pages.get(page)?.granted ?? page);
    if (this.#pages.delete(page)) memoryCount--;
    this.#known = [];
  }
}
