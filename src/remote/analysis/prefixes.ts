import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import { MAX_NAME_BYTES, nameText } from '../name-text.ts';

export interface Usage {
  keys: number;
  memoryBytes: number;
}

export interface PrefixRule {
  /** As latin1. */
  readonly separator: string;
  /** How many separators a prefix takes in at most. */
  readonly depth: number;
}

/** The keys without a separator have the prefix ''. */
export type PrefixUsage = Usage & { readonly prefix: string };

interface Tally extends Usage {
  /** The most that it can have lost by being dropped earlier. */
  readonly missedBytes: number;
}

const MAX_TALLIES = 50_000;

/**
 * Memory by prefix, in bounded space. When there are too many, the lighter half is dropped. A newcomer is credited
 * with the most that a dropped prefix had, so one that is heavy in the end is kept however thinly its keys are spread
 * (the Space-Saving algorithm).
 */
export class Prefixes {
  /** No prefix's memory is counted short by more than this. */
  maxErrorBytes = 0;
  readonly #rule: PrefixRule;
  #tallies = new Map<string, Tally>();

  constructor(rule: PrefixRule) {
    this.#rule = rule;
  }

  add(name: Uint8Array, memoryBytes: number): void {
    // Decoded again, since a slice of the whole name would keep all of it alive.
    const prefix = decodeLatin1(name, 0, this.#prefixBytes(decodeLatin1(name)));
    let tally = this.#tallies.get(prefix);
    if (!tally) {
      if (this.#tallies.size >= MAX_TALLIES) this.#dropLighterHalf();
      tally = { keys: 0, memoryBytes: 0, missedBytes: this.maxErrorBytes };
      this.#tallies.set(prefix, tally);
    }
    tally.keys++;
    tally.memoryBytes += memoryBytes;
  }

  largest(limit: number): PrefixUsage[] {
    return [...this.#tallies]
      .sort(([, a], [, b]) => b.memoryBytes - a.memoryBytes)
      .slice(0, limit)
      .map(([prefix, { keys, memoryBytes }]) => ({
        prefix: nameText(encodeLatin1(prefix)),
        keys,
        memoryBytes,
      }));
  }

  #prefixBytes(name: string): number {
    const { separator, depth } = this.#rule;
    let end = 0;
    for (let level = 0; level < depth; level++) {
      const at = name.indexOf(separator, end);
      if (at < 0) break;
      end = at + separator.length;
    }
    // One byte more than is shown marks the prefix as cut short.
    return Math.min(end, MAX_NAME_BYTES + 1);
  }

  #dropLighterHalf(): void {
    const weight = ([, tally]: [string, Tally]): number => tally.memoryBytes + tally.missedBytes;
    const ranked = [...this.#tallies].sort((a, b) => weight(b) - weight(a));
    this.maxErrorBytes = weight(ranked[MAX_TALLIES / 2]);
    this.#tallies = new Map(ranked.slice(0, MAX_TALLIES / 2));
  }
}
