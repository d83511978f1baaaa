import type { KeyTable } from '../keyspace/key-table.ts';
import { Prefetcher } from '../keyspace/prefetcher.ts';
import type { Block } from '../protocol/block.ts';
import { INCOMPLETE, type RequestLimits, RequestParser } from '../protocol/request-parser.ts';
import type { ValueStore } from '../values/value.ts';

const MAX_KEY_BYTES = 256;

/** Reads commands before their turn and prefetches each one's first argument, which is nearly always its key. */
export class LookAhead {
  readonly #parser: RequestParser;
  readonly #prefetcher: Prefetcher;

  constructor(store: ValueStore, limits: RequestLimits) {
    this.#parser = new RequestParser(limits);
    this.#prefetcher = new Prefetcher(store);
  }

  get isFull(): boolean {
    return this.#prefetcher.isFull;
  }

  /** Notes the keys of as many commands as there is room for, and returns how far it looked. */
  note(keys: KeyTable, block: Block, start: number, end: number): number {
    const parser = this.#parser;
    const prefetcher = this.#prefetcher;
    if (!prefetcher.helps(keys)) return end;
    let at = start;
    while (at < end && !prefetcher.isFull) {
      at = parser.peek(block, at, end);
      if (at === INCOMPLETE) return end;
      if (parser.args.count > 1 && parser.args.lengthAt(1) <= MAX_KEY_BYTES) prefetcher.add(keys, parser.args.at(1));
    }
    return at;
  }

  /** Prefetches what was noted. The database must not have changed since. */
  fetch(): void {
    this.#prefetcher.fetch();
    this.#parser.forget();
  }
}
