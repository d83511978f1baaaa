import type { Client } from '../../../engine/clients/client.ts';
import { mixed } from '../../../structures/bits.ts';
import { Hasher } from '../../../structures/hash-table/hasher.ts';
import { MAX_STRING_BYTES } from '../../../structures/strings/byte-string.ts';
import type { Hashing } from './hashing.ts';
import { type BloomLayout, type BloomShape, type Layer, Option } from './layout.ts';

// respite 0.1 had hash functions and sizes of its own. A filter does not know its items, so it cannot be converted:
// one that was stored in that format stays in it.

const FIRST_HASHER = new Hasher(0x626c6f6f, 0x6d2d3031);
const SECOND_HASHER = new Hasher(0x626c6f6f, 0x6d2d3032);
const MAX_INT32 = 2 ** 31 - 1;

export const PRIVATE_DEFAULTS: BloomShape = { errorRate: 0.01, capacity: 100, expansion: 2, isScaling: true };

export const PRIVATE_HASHING: Hashing = {
  hash(item, first, second) {
    first.set(0, FIRST_HASHER.hash(item));
    second.set(0, SECOND_HASHER.hash(item));
  },
  /** Each probe is scrambled, and then widened to a 52-bit fraction. */
  bitFor(first, second, probe, bitCount) {
    const word = mixed((first.low + Math.imul(probe + 1, second.low | 1)) | 0);
    const fraction = (word >>> 0) / 2 ** 32 + (second.low >>> 12) / 2 ** 52;
    return Math.floor(fraction * bitCount);
  },
};

/** An empty layer. Its size is infinite for a rate of 0. */
export function planPrivateLayer(capacity: number, errorRate: number): Layer {
  const probeCount = Math.max(1, Math.round(-Math.log2(errorRate)));
  const neededBits = (-probeCount * capacity) / Math.log1p(-Math.exp(Math.log(errorRate) / probeCount));
  const byteCount = errorRate === 0 ? Number.POSITIVE_INFINITY : Math.ceil(neededBits / 64) * 8;
  const bitCount = byteCount * 8;
  return { capacity, errorRate, probeCount, bitsPerItem: 0, bitCount, bitCountLog: 0, byteCount, itemCount: 0 };
}

/** Everything follows from the shape and the number of items. Returns undefined if no filter can have those. */
export function privateLayout(shape: BloomShape, itemCount: number): BloomLayout | undefined {
  const { errorRate, capacity, isScaling } = shape;
  const expansion = isScaling ? shape.expansion : 0;
  if (!(errorRate > 0 && errorRate < 1) || Math.max(capacity, expansion) > MAX_INT32) return undefined;
  const layers: Layer[] = [];
  let layer = planPrivateLayer(capacity, isScaling ? errorRate / 2 : errorRate);
  let itemsLeft = itemCount;
  do {
    if (layer.capacity === 0 || layer.byteCount > MAX_STRING_BYTES) return undefined;
    layers.push({ ...layer, itemCount: Math.min(itemsLeft, layer.capacity) });
    itemsLeft -= layer.capacity;
    layer = planPrivateLayer(layer.capacity * expansion, layer.errorRate / 2);
  } while (itemsLeft > 0);
  return { options: Option.private | (isScaling ? 0 : Option.nonScaling), expansion, itemCount, layers };
}

/**
 * Whether a client may be replaying what respite 0.1 propagated, so that the filters it creates must be private.
 * That version left out an item that a filter already seemed to hold, and other hashes would not find such an item.
 *
 * `aux` is of the RDB that the commands follow, where 0.1 called itself Redis 7.4. It may also have appended to the
 * AOF of an older Redis, or to a base without a preamble. Later versions propagate a new filter as its header, so
 * their commands never depend on this answer.
 */
export function replaysFirstRelease({ kind }: Client, aux: ReadonlyMap<string, string>): boolean {
  const isOld = Number.parseInt(aux.get('redis-ver') ?? '0', 10) < 8;
  return isOld && (kind === 'loader' || (kind === 'master' && aux.has('respite-ver')));
}
