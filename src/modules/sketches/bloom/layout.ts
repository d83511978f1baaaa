import { MAX_LOADED_COUNT } from '../sketch.ts';

/** The bits of a filter's options. All but the last are Redis's. */
export const Option = {
  /** Layers are not rounded up to a power of two. */
  unrounded: 1,
  wideHash: 4,
  nonScaling: 8,
  /** The filter is in the format of respite 0.1: see private-format.ts. */
  private: 1 << 30,
} as const;

const REDIS_OPTIONS = 15;
/** Redis's own roundings of ln(2) and its square, which decide the sizes in its dumps. */
// biome-ignore lint/suspicious/noApproximativeNumericConstant: Math.LN2 has one more digit.
const LN2 = 0.693147180559945;
const LN2_SQUARED = 0.480453013918201;
/** What the smallest error rate needs is a little less. */
const MAX_PROBES = 1100;

/** Each layer halves the error rate, and a double can be halved only about a thousand times. */
export const MAX_LAYERS = 1100;

/** What a new filter is asked to be. */
export interface BloomShape {
  readonly errorRate: number;
  /** Of the first layer. */
  readonly capacity: number;
  /** How many times more each layer holds than the one before. */
  readonly expansion: number;
  readonly isScaling: boolean;
}

/** One plain Bloom filter, apart from its bits. */
export interface Layer {
  readonly capacity: number;
  readonly errorRate: number;
  readonly probeCount: number;
  readonly bitsPerItem: number;
  readonly bitCount: number;
  /** The logarithm of `bitCount` in a layer that was rounded up, and otherwise 0. */
  readonly bitCountLog: number;
  readonly byteCount: number;
  readonly itemCount: number;
}

/** A whole filter, apart from its bits. */
export interface BloomLayout {
  readonly options: number;
  readonly expansion: number;
  readonly itemCount: number;
  readonly layers: readonly Layer[];
}

/** An empty layer as Redis sizes it. Its size is infinite for a rate of 0. */
export function planLayer(capacity: number, errorRate: number): Layer {
  const bitsPerItem = -Math.log(errorRate) / LN2_SQUARED;
  const byteCount = Math.ceil(Math.max(1, Math.floor(capacity * bitsPerItem)) / 64) * 8;
  const probeCount = Math.ceil(LN2 * bitsPerItem);
  const bitCount = byteCount * 8;
  return { capacity, errorRate, probeCount, bitsPerItem, bitCount, bitCountLog: 0, byteCount, itemCount: 0 };
}

export function newLayout({ errorRate, capacity, expansion, isScaling }: BloomShape): BloomLayout {
  const options = Option.unrounded | Option.wideHash | (isScaling ? 0 : Option.nonScaling);
  return { options, expansion, itemCount: 0, layers: [planLayer(capacity, isScaling ? errorRate / 2 : errorRate)] };
}

/** What a filter was created with. */
export function shapeOf({ options, expansion, layers: [{ errorRate, capacity }] }: BloomLayout): BloomShape {
  const isScaling = (options & Option.nonScaling) === 0;
  return { errorRate: isScaling ? errorRate * 2 : errorRate, capacity, expansion, isScaling };
}

/** The items that fit before another layer is needed. */
export function capacityOf({ layers }: BloomLayout): number {
  return layers.reduce((sum, { capacity }) => sum + capacity, 0);
}

/** Whether a layout in Redis's format, which came from outside, is one that a filter can have. */
export function isSoundLayout({ options, expansion, itemCount, layers }: BloomLayout): boolean {
  return (
    options <= REDIS_OPTIONS &&
    (expansion > 0 || (options & Option.nonScaling) !== 0) &&
    layers.length > 0 &&
    layers.every(isSoundLayer) &&
    itemCount <= MAX_LOADED_COUNT &&
    itemCount === layers.reduce((sum, layer) => sum + layer.itemCount, 0)
  );
}

function isSoundLayer(layer: Layer): boolean {
  const { capacity, errorRate, probeCount, bitCount, bitCountLog } = layer;
  return (
    errorRate > 0 &&
    errorRate < 1 &&
    capacity > 0 &&
    capacity <= bitCount * 64 &&
    probeCount > 0 &&
    probeCount <= MAX_PROBES &&
    probeCount === Math.ceil(LN2 * layer.bitsPerItem) &&
    layer.byteCount === Math.ceil(bitCount / 8) &&
    (bitCountLog === 0 || bitCount === 2 ** bitCountLog)
  );
}
