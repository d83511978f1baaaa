import type { Slice } from '../protocol/slice.ts';

/** Letters hash alike in both cases. Other bytes may collide, which the comparison sorts out. */
const CASE_BIT = 0x20;
const MAX_NAME_BYTES = 256;

const mix = (hash: number, byte: number): number => (Math.imul(hash, 31) + (byte | CASE_BIT)) | 0;

/** Finds things by a name that arrives as bytes in any letter case, without making a string of it. */
export class NameIndex<T> {
  readonly #buckets: ({ name: string; item: T }[] | undefined)[];

  /** The bucket count is a power of two. */
  constructor(bucketCount: number) {
    this.#buckets = new Array(bucketCount).fill(undefined);
  }

  get(name: Slice): T | undefined {
    const bucket = this.#buckets[this.#bucketOf(name)];
    if (!bucket) return undefined;
    for (let i = 0; i < bucket.length; i++) if (name.is(bucket[i].name)) return bucket[i].item;
    return undefined;
  }

  /** Takes the name in lower case. */
  set(name: string, item: T): void {
    const index = this.#bucketOfText(name);
    const bucket = this.#buckets[index];
    if (bucket) bucket.push({ name, item });
    else this.#buckets[index] = [{ name, item }];
  }

  delete(name: string): void {
    const index = this.#bucketOfText(name);
    this.#buckets[index] = this.#buckets[index]?.filter((entry) => entry.name !== name);
  }

  /** Spares every new server a buffer for each command. */
  #bucketOfText(name: string): number {
    let hash = 0;
    for (let at = 0; at < Math.min(name.length, MAX_NAME_BYTES); at++) hash = mix(hash, name.charCodeAt(at));
    return hash & (this.#buckets.length - 1);
  }

  #bucketOf({ block, start, end }: Slice): number {
    const limit = Math.min(end, start + MAX_NAME_BYTES);
    let hash = 0;
    for (let at = start; at < limit; at++) hash = mix(hash, block.bytes[at]);
    return hash & (this.#buckets.length - 1);
  }
}
