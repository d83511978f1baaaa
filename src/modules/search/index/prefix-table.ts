import { Slice } from '../../../protocol/slice.ts';
import type { SearchIndex } from './search-index.ts';

/** A prefix, and through `shorter` all others that it starts with. No index is in such a chain twice. */
export interface Coverage {
  readonly prefix: Slice;
  readonly indexes: SearchIndex[];
  readonly shorter: Coverage | undefined;
}

/** Finds the indexes that cover a key, by a binary search among all their prefixes. */
export class PrefixTable {
  readonly #sorted: Coverage[] = [];

  constructor(indexes: Iterable<SearchIndex>) {
    const pairs = [...indexes].flatMap((index) => index.schema.definition.prefixes.map((text) => ({ text, index })));
    for (const { text, index } of pairs.sort((a, b) => Number(a.text > b.text) - Number(a.text < b.text))) {
      const prefix = Slice.of(text);
      const longest = this.find(prefix);
      if (includes(longest, index)) continue;
      if (longest?.prefix.length === prefix.length) longest.indexes.push(index);
      else this.#sorted.push({ prefix, indexes: [index], shorter: longest });
    }
  }

  /** The longest prefix of a key. */
  find(key: Slice): Coverage | undefined {
    const sorted = this.#sorted;
    let low = 0;
    for (let high = sorted.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (sorted[middle].prefix.compare(key) <= 0) low = middle + 1;
      else high = middle;
    }
    let coverage = low === 0 ? undefined : sorted[low - 1];
    while (coverage && !startsWith(key, coverage.prefix)) coverage = coverage.shorter;
    return coverage;
  }

  covers(index: SearchIndex, key: Slice): boolean {
    return includes(this.find(key), index);
  }
}

function includes(longest: Coverage | undefined, index: SearchIndex): boolean {
  for (let coverage = longest; coverage; coverage = coverage.shorter) if (coverage.indexes.includes(index)) return true;
  return false;
}

function startsWith(key: Slice, { block, start, length }: Slice): boolean {
  return key.length >= length && key.block.matches(key.start, block, start, length);
}
