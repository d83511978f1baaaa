import { sha256Hex } from '#runtime/hashes';
import { decodeLatin1 } from '../../protocol/bytes.ts';
import { nameText } from '../name-text.ts';
import type { KeyFacts } from './key-source.ts';

export interface Thresholds {
  readonly stringBytes: number;
  readonly elements: number;
}

export type BigKey = Omit<KeyFacts, 'name' | 'expiresAtMs'> & {
  readonly name: string;
  readonly expiresAt: string | null;
};

/** Redis takes expiry times far beyond what a Date can hold. */
const LAST_DATE_MS = Date.UTC(9999, 11, 31, 23, 59, 59);

/** Counts the keys that pass a threshold, and keeps the largest of them. */
export class BigKeys {
  count = 0;
  readonly #thresholds: Thresholds;
  readonly #limit: number;
  /** By database and name, since SCAN may give a key twice. */
  #kept = new Map<string, BigKey>();

  constructor(thresholds: Thresholds, limit: number) {
    this.#thresholds = thresholds;
    this.#limit = limit;
  }

  add({ db, name, type, length, memoryBytes, expiresAtMs }: KeyFacts): void {
    const { stringBytes, elements } = this.#thresholds;
    const isCollection = length !== null && type !== 'string';
    if (isCollection ? length <= elements : (length ?? memoryBytes) <= stringBytes) return;
    const id = `${db} ${sha256Hex(decodeLatin1(name))}`;
    if (!this.#kept.has(id)) this.count++;
    const expiresAt =
      expiresAtMs === null ? null : new Date(Math.min(Math.max(0, expiresAtMs), LAST_DATE_MS)).toISOString();
    this.#kept.set(id, { db, name: nameText(name), type, length, memoryBytes, expiresAt });
    if (this.#kept.size >= 2 * this.#limit) this.#kept = new Map(this.#ranked());
  }

  largest(): BigKey[] {
    return this.#ranked().map(([, key]) => key);
  }

  #ranked(): [string, BigKey][] {
    return [...this.#kept].sort(([, a], [, b]) => b.memoryBytes - a.memoryBytes).slice(0, this.#limit);
  }
}
