import { CHUNK_BYTES, chunksFor } from './span.ts';

/**
 * Small allocations are rounded up to a size class: steps of 8 bytes up to 512, then sixteen classes
 * for each doubling, so that rounding wastes at most a sixteenth.
 */
export const MAX_CLASS_BYTES = 32 * 1024;

const LINEAR_BITS = 9;
const LINEAR_BYTES = 1 << LINEAR_BITS;
const LINEAR_CLASSES = LINEAR_BYTES / 8;
const STEP_BITS = 4;
const STEPS = 1 << STEP_BITS;

const MIN_SLAB_BYTES = 32 * 1024;
const MIN_SLAB_SLOTS = 4;
/** How much of a slab may be left over after its last slot. */
const MAX_REMAINDER_SHARE = 1 / 128;

export function classOf(bytes: number): number {
  if (bytes <= LINEAR_BYTES) return bytes <= 8 ? 0 : (bytes - 1) >> 3;
  const power = 31 - Math.clz32(bytes - 1);
  return LINEAR_CLASSES + (power - LINEAR_BITS) * STEPS + (((bytes - 1) >> (power - STEP_BITS)) & (STEPS - 1));
}

export function classBytes(sizeClass: number): number {
  if (sizeClass < LINEAR_CLASSES) return (sizeClass + 1) << 3;
  const step = sizeClass - LINEAR_CLASSES;
  return (STEPS + 1 + (step & (STEPS - 1))) << (LINEAR_BITS - STEP_BITS + (step >> STEP_BITS));
}

export const CLASS_COUNT = classOf(MAX_CLASS_BYTES) + 1;

/** The size that an allocation of `bytes` really gets. */
export function roundedSize(bytes: number): number {
  return bytes <= MAX_CLASS_BYTES ? classBytes(classOf(bytes)) : chunksFor(bytes) * CHUNK_BYTES;
}

/** The size of a slab: whole chunks, which its slots fill almost exactly. */
export function slabBytes(slotBytes: number): number {
  let bytes = chunksFor(Math.max(MIN_SLAB_BYTES, slotBytes * MIN_SLAB_SLOTS)) * CHUNK_BYTES;
  while (bytes % slotBytes > bytes * MAX_REMAINDER_SHARE) bytes += CHUNK_BYTES;
  return bytes;
}
