/**
 * Small allocations are rounded up to a size class: steps of 8 bytes up to 512, then eight classes
 * for each doubling, so that rounding wastes at most an eighth.
 */
export const MAX_CLASS_BYTES = 32 * 1024;

const LINEAR_BYTES = 512;
const LINEAR_CLASSES = LINEAR_BYTES / 8;

export function classOf(bytes: number): number {
  if (bytes <= LINEAR_BYTES) return bytes <= 8 ? 0 : (bytes - 1) >> 3;
  const power = 31 - Math.clz32(bytes - 1);
  return LINEAR_CLASSES + (power - 9) * 8 + (((bytes - 1) >> (power - 3)) & 7);
}

export function classBytes(sizeClass: number): number {
  if (sizeClass < LINEAR_CLASSES) return (sizeClass + 1) << 3;
  const step = sizeClass - LINEAR_CLASSES;
  return (9 + (step & 7)) << (6 + (step >> 3));
}

export const CLASS_COUNT = classOf(MAX_CLASS_BYTES) + 1;
