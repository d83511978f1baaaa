import type { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';

// Bytes stored inside a larger allocation, behind their length:
//
//     | length: 1 byte | bytes |   or, from 255 bytes on,   | 0xff | length: 4 bytes | bytes |

const LONG = 0xff;

export function packedSize(length: number): number {
  return length + (length < LONG ? 1 : 5);
}

/** Returns the offset after the string. */
export function writePacked(block: Block, at: number, bytes: Slice): number {
  const { length } = bytes;
  const end = at + packedSize(length);
  block.bytes[at] = Math.min(length, LONG);
  if (length >= LONG) block.view.setInt32(at + 1, length, true);
  bytes.copyTo(block, end - length);
  return end;
}

export function readPacked(block: Block, at: number, into: Slice): Slice {
  return into.point(block, at + (block.bytes[at] < LONG ? 1 : 5), packedEnd(block, at));
}

/** The offset after the string. */
export function packedEnd(block: Block, at: number): number {
  const short = block.bytes[at];
  return short < LONG ? at + 1 + short : at + 5 + block.view.getInt32(at + 1, true);
}

export function packedEquals(block: Block, at: number, bytes: Slice): boolean {
  const { length } = bytes;
  const size = packedSize(length);
  return packedEnd(block, at) === at + size && block.matches(at + size - length, bytes.block, bytes.start, length);
}
