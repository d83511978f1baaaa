import type { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { byteOffset, type Pointer } from '../../../structures/arena/pointer.ts';

// One plain Bloom filter:
//
//     | probe count: 4 | byte count: 4 | bits |
//
// An item is given as two 32-bit hashes. Which bits they choose is part of the stored format.

const PROBE_COUNT = 0;
const BYTE_COUNT = 1;
const HEADER_BYTES = 8;

/** The bytes of bits that keep this many items within an error rate. Infinite for a rate of 0. */
export function bytesFor(capacity: number, errorRate: number): number {
  if (errorRate === 0) return Number.POSITIVE_INFINITY;
  const probes = probesFor(errorRate);
  const bitCount = (-probes * capacity) / Math.log1p(-Math.exp(Math.log(errorRate) / probes));
  return Math.ceil(bitCount / 64) * 8;
}

export function create(arena: Arena, capacity: number, errorRate: number): Pointer {
  const byteCount = bytesFor(capacity, errorRate);
  const layer = arena.allocateZeroed(HEADER_BYTES + byteCount);
  arena.setInt(layer, PROBE_COUNT, probesFor(errorRate));
  arena.setInt(layer, BYTE_COUNT, byteCount);
  return layer;
}

export function bits(arena: Arena, layer: Pointer, into: Slice): Slice {
  const start = byteOffset(layer) + HEADER_BYTES;
  return into.point(arena.block(layer), start, start + arena.getInt(layer, BYTE_COUNT));
}

export function has(arena: Arena, layer: Pointer, first: number, second: number): boolean {
  const { bytes } = arena.block(layer);
  const start = byteOffset(layer) + HEADER_BYTES;
  const bitCount = arena.getInt(layer, BYTE_COUNT) * 8;
  for (let probe = arena.getInt(layer, PROBE_COUNT); probe > 0; probe--) {
    const bit = bitFor(first, second, probe, bitCount);
    if ((bytes[start + (bit >>> 3)] & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}

export function add(arena: Arena, layer: Pointer, first: number, second: number): void {
  const { bytes } = arena.block(layer);
  const start = byteOffset(layer) + HEADER_BYTES;
  const bitCount = arena.getInt(layer, BYTE_COUNT) * 8;
  for (let probe = arena.getInt(layer, PROBE_COUNT); probe > 0; probe--) {
    const bit = bitFor(first, second, probe, bitCount);
    arena.watcher?.beforeChange(layer, bit >>> 3, (bit >>> 3) + 1);
    bytes[start + (bit >>> 3)] |= 1 << (bit & 7);
  }
}

function probesFor(errorRate: number): number {
  return Math.max(1, Math.round(-Math.log2(errorRate)));
}

/**
 * Each probe is scrambled, since evenly spaced ones collide too often in a small filter. It is then
 * widened to a 52-bit fraction, so that a filter of nearly 2^32 bits is still covered evenly.
 */
function bitFor(first: number, second: number, probe: number, bitCount: number): number {
  let word = (first + Math.imul(probe, second | 1)) | 0;
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  const fraction = ((word ^ (word >>> 16)) >>> 0) / 2 ** 32 + (second >>> 12) / 2 ** 52;
  return Math.floor(fraction * bitCount) | 0;
}
