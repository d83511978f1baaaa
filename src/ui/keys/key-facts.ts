import { LENGTHS } from '../../remote/lengths.ts';
import { type Client, unlessRefused } from '../site/client.ts';
import type { Place } from '../site/place.ts';

export interface KeyFacts {
  /** As TYPE gives it, and so 'none' for a key that is not there. */
  readonly type: string;
  /** Negative for a key that does not expire. */
  readonly ttlMs: number;
  /** These two are undefined if the server will not say. */
  readonly memoryBytes: number | undefined;
  readonly encoding: string | undefined;
}

/** For each type: its name for people, a short one for lists, and the number of its colour. */
export const TYPES: ReadonlyMap<string, readonly [title: string, tag: string, colour: number]> = new Map([
  ['string', ['String', 'string', 4]],
  ['hash', ['Hash', 'hash', 2]],
  ['list', ['List', 'list', 6]],
  ['set', ['Set', 'set', 3]],
  ['zset', ['Sorted set', 'zset', 5]],
  ['stream', ['Stream', 'stream', 1]],
  ['array', ['Array', 'array', 6]],
  ['ReJSON-RL', ['JSON', 'json', 3]],
  ['TSDB-TYPE', ['Time series', 'series', 1]],
  ['vectorset', ['Vector set', 'vectors', 2]],
  ['MBbloom--', ['Bloom filter', 'bloom', 5]],
  ['MBbloomCF', ['Cuckoo filter', 'cuckoo', 5]],
  ['CMSk-TYPE', ['Count-min sketch', 'cms', 5]],
  ['TopK-TYPE', ['Top-K', 'top-k', 5]],
  ['TDIS-TYPE', ['t-digest', 'digest', 5]],
  ['trietype0', ['Suggestions', 'suggest', 4]],
]);

export async function describeKey(client: Client, key: string): Promise<KeyFacts> {
  const [type, ttlMs, memory, encoding] = await Promise.all([
    client.call('TYPE', key),
    client.call('PTTL', key),
    client.call<string | null>('MEMORY USAGE', key).catch(unlessRefused),
    client.call<string | null>('OBJECT ENCODING', key).catch(unlessRefused),
  ]);
  return {
    type,
    ttlMs: Number(ttlMs),
    memoryBytes: memory ? Number(memory) : undefined,
    // A module's value has no encoding, though the server calls it 'raw'.
    encoding: LENGTHS.has(type) ? (encoding ?? undefined) : undefined,
  };
}

/** The place that shows a key from its start. */
export function placeOfKey(key: string | undefined): Place {
  return { screen: 'keys', key, at: undefined, find: undefined, view: undefined };
}
