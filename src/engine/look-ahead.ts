import type { KeyTable } from '../keyspace/key-table.ts';
import { Prefetcher } from '../keyspace/prefetcher.ts';
import type { Block } from '../protocol/block.ts';
import { INCOMPLETE, type RequestLimits, RequestParser } from '../protocol/request-parser.ts';
import type { ValueStore } from '../values/value.ts';

const MAX_KEY_BYTES = 256;

/** Reads ahead in a pipeline and prefetches each command's first argument, which is nearly always its key. */
export class LookAhead {
  readonly #parser: RequestParser;
  readonly #prefetcher: Prefetcher;

  constructor(store: ValueStore, limits: RequestLimits) {
    this.#parser = new RequestParser(limits);
    this.#prefetcher = new Prefetcher(store);
  }

  /** Returns how far it looked. */
  prefetch(keys: KeyTable, block: Block, start: number, end: number): number {
    const parser = this.#parser;
    const prefetcher = this.#prefetcher;
    if (!prefetcher.helps(keys)) return end;
    let at = start;
    while (at < end && !prefetcher.isFull) {
      const frameEnd = parser.peek(block, at, end);
      at = frameEnd === INCOMPLETE ? end : frameEnd;
      if (frameEnd !== INCOMPLETE && parser.args.count > 1 && parser.args.lengthAt(1) <= MAX_KEY_BYTES) {
        prefetcher.add(keys, parser.args.at(1));
      }
    }
    prefetcher.fetch();
    parser.forget();
    return at;
  }
}
