/** How much a list keeps in one listpack. */
export interface NodeLimits {
  /** Elements if positive; -1 to -5 stand for 4 to 64 KiB. */
  readonly listMaxListpackSize: number;
  /** Unless it is 0, the length from which an element gets a node of its own. */
  readonly listPackedThresholdBytes: number;
  /** Unless it is 0, how many nodes at each end are not compressed. */
  readonly listCompressDepth: number;
}

/** A limit on elements still leaves a node no more bytes than this. */
const SAFE_NODE_BYTES = 8192;

export function maxBytes({ listMaxListpackSize: size }: NodeLimits): number {
  return size >= 0 ? SAFE_NODE_BYTES : 2048 << Math.min(-size, 5);
}

export function fits(limits: NodeLimits, bytes: number, count: number): boolean {
  const size = limits.listMaxListpackSize;
  return bytes <= maxBytes(limits) && (size < 0 || count <= Math.max(size, 1));
}

/** Whether a listpack is so far below the limit that a push will not soon take it over again. */
export function isHalfEmpty(limits: NodeLimits, bytes: number, count: number): boolean {
  const size = limits.listMaxListpackSize;
  return size < 0 ? bytes * 2 <= maxBytes(limits) : count * 2 <= size;
}

/** Whether an element of this length shares its node with no other. */
export function isLarge(limits: NodeLimits, length: number): boolean {
  const threshold = limits.listPackedThresholdBytes;
  return threshold === 0 ? length > maxBytes(limits) : length >= threshold;
}
