import { Block } from '../../../protocol/block.ts';
import { Slice } from '../../../protocol/slice.ts';
import { PackedRecord } from '../packed-record.ts';
import { MAX_BUCKET_SIZE, MAX_EXPANSION, MAX_ITERATIONS } from '../settings.ts';
import { MAX_LOADED_COUNT } from '../sketch.ts';

/** Redis counts a filter's layers in 16 bits. */
export const MAX_LAYERS = 65_535;

/** What a new filter is asked to be. */
export interface CuckooShape {
  readonly capacity: number;
  readonly bucketSize: number;
  /** How many fingerprints an insertion may move before the filter counts as full. */
  readonly maxIterations: number;
  /** How many times more each layer holds than the one before. With 0 there is never a second. */
  readonly expansion: number;
}

/** A whole filter, apart from its fingerprints. */
export interface CuckooLayout extends Omit<CuckooShape, 'capacity'> {
  /** Of the first layer. Like the expansion, it is a power of two. */
  readonly bucketCount: number;
  readonly layerCount: number;
  readonly itemCount: number;
  /** Since the filter was last compacted. */
  readonly deleteCount: number;
}

/** The first chunk of CF.SCANDUMP. */
const HEADER = new PackedRecord({
  itemCount: 'u64',
  bucketCount: 'u64',
  deleteCount: 'u64',
  layerCount: 'u64',
  bucketSize: 'u16',
  maxIterations: 'u16',
  expansion: 'u16',
});

export function newLayout({ capacity, bucketSize, maxIterations, expansion }: CuckooShape): CuckooLayout {
  return {
    bucketCount: powerOfTwoFrom(Math.max(1, Math.floor(capacity / bucketSize))),
    bucketSize,
    maxIterations,
    expansion: expansion === 0 ? 0 : powerOfTwoFrom(expansion),
    layerCount: 1,
    itemCount: 0,
    deleteCount: 0,
  };
}

export function bucketCountOf({ bucketCount, expansion }: CuckooLayout, layerIndex: number): number {
  return bucketCount * expansion ** layerIndex;
}

/** The fingerprints that all layers have room for, at a byte each. */
export function slotCountOf(layout: CuckooLayout): number {
  let bucketCount = 0;
  for (let index = 0; index < layout.layerCount; index++) bucketCount += bucketCountOf(layout, index);
  return bucketCount * layout.bucketSize;
}

/** Whether a layout that came from outside is one that a filter can have. */
export function isSoundLayout(layout: CuckooLayout): boolean {
  const { bucketCount, expansion } = layout;
  return (
    isWithin(layout.bucketSize, MAX_BUCKET_SIZE) &&
    isWithin(layout.maxIterations, MAX_ITERATIONS) &&
    isWithin(layout.layerCount, expansion === 0 ? 1 : MAX_LAYERS) &&
    isPowerOfTwo(bucketCount) &&
    (expansion === 0 || (expansion <= MAX_EXPANSION && isPowerOfTwo(expansion))) &&
    Math.max(layout.itemCount, layout.deleteCount) <= MAX_LOADED_COUNT
  );
}

export function headerOf(layout: CuckooLayout): Slice {
  const block = Block.allocate(HEADER.byteCount);
  HEADER.write(layout, block, 0);
  return new Slice(block);
}

/** Returns undefined if the header is damaged. */
export function parseHeader({ block, start, length }: Slice): CuckooLayout | undefined {
  const layout = length === HEADER.byteCount ? HEADER.read(block, start) : undefined;
  return layout && isSoundLayout(layout) ? layout : undefined;
}

/** The least that is not below a positive count of at most 2^32. */
function powerOfTwoFrom(count: number): number {
  return 2 ** (32 - Math.clz32(count - 1));
}

function isPowerOfTwo(count: number): boolean {
  return count === powerOfTwoFrom(count) && count > 0;
}

function isWithin(count: number, max: number): boolean {
  return count >= 1 && count <= max;
}
