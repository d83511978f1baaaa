import type { HeapBudget } from '../engine/memory/heap-budget.ts';
import { CommandError } from '../protocol/command-error.ts';
import { type Library, type LibraryFunction, type LibraryLoader, readLibraryName } from './library-loader.ts';

/** What to do with the libraries that are there: fail on a name that is taken, replace those, or drop them all. */
export type LoadPolicy = 'append' | 'replace' | 'flush';

/** The function libraries of one server. Persistence saves `sources()` and hands them back to `load`. */
export class Libraries {
  readonly byName = new Map<string, Library>();
  /** The functions of all libraries, by name in lower case. */
  readonly functions = new Map<string, LibraryFunction>();
  sourceBytes = 0;
  readonly #createLoader: () => LibraryLoader;
  readonly #heap: HeapBudget;
  #loader: LibraryLoader | undefined;

  constructor(createLoader: () => LibraryLoader, heap: HeapBudget) {
    this.#heap = heap;
    this.#createLoader = createLoader;
  }

  sources(): string[] {
    return Array.from(this.byName.values(), ({ source }) => source);
  }

  /** Loads all of these and returns their names, or throws a CommandError and changes nothing. */
  load(sources: readonly string[], policy: LoadPolicy, timeoutMs = Number.POSITIVE_INFINITY): string[] {
    this.#loader ??= this.#createLoader();
    const incoming = new Map<string, Library>();
    let addedBytes = 0;
    for (const source of sources) {
      const name = readLibraryName(source);
      if (incoming.has(name) || (policy === 'append' && this.byName.has(name))) throw new LibraryExists(name);
      const library = this.#loader.load(name, source, timeoutMs);
      incoming.set(name, library);
      addedBytes += library.heapBytes - (this.byName.get(name)?.heapBytes ?? 0);
      this.#heap.requireRoom(addedBytes);
    }
    this.#requireFreeNames(incoming, policy);
    for (const name of policy === 'flush' ? [...this.byName.keys()] : incoming.keys()) this.delete(name);
    for (const library of incoming.values()) {
      this.byName.set(library.name, library);
      this.sourceBytes += library.source.length;
      this.#heap.claimUnchecked(library.heapBytes);
      for (const [key, entry] of library.functions) this.functions.set(key, entry);
    }
    return [...incoming.keys()];
  }

  delete(name: string): boolean {
    const library = this.byName.get(name);
    if (!library) return false;
    for (const key of library.functions.keys()) this.functions.delete(key);
    this.sourceBytes -= library.source.length;
    this.#heap.release(library.heapBytes);
    return this.byName.delete(name);
  }

  flush(): void {
    for (const name of this.byName.keys()) this.delete(name);
    this.#loader = undefined;
  }

  #requireFreeNames(incoming: ReadonlyMap<string, Library>, policy: LoadPolicy): void {
    const freed = new Set([...incoming.keys()].flatMap((name) => [...(this.byName.get(name)?.functions.keys() ?? [])]));
    const taken = new Set<string>();
    for (const { functions } of incoming.values()) {
      for (const [key, { name }] of functions) {
        const staysTaken = policy !== 'flush' && this.functions.has(key) && !freed.has(key);
        if (staysTaken || taken.has(key)) throw new CommandError(`ERR Function ${name} already exists`);
        taken.add(key);
      }
    }
  }
}

export class LibraryExists extends CommandError {
  readonly libraryName: string;

  constructor(libraryName: string) {
    super(`ERR Library '${libraryName}' already exists`);
    this.libraryName = libraryName;
  }
}
