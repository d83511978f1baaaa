import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';
import { SLOT_BYTES } from '../expiry/expiry-heap.ts';
import { packedEnd, packedSize, readPacked, writePacked } from '../strings/packed-string.ts';

// One field of a big hash:
//
//     | field, packed | value, packed | spare | slot in the expiry heap, if it has a TTL |

export const KEY_OFFSET_BYTES = 0;

/** A bigger entry has room for a slot from the start, so that giving it a TTL never copies much. */
const MAX_TIGHT_BYTES = 256;

export function create(arena: Arena, name: Slice, bytes: Slice): Pointer {
  const entry = arena.allocate(sizeFor(name, bytes));
  const block = arena.block(entry);
  writePacked(block, writePacked(block, byteOffset(entry), name), bytes);
  return entry;
}

export function field(arena: Arena, entry: Pointer, into: Slice): Slice {
  return readPacked(arena.block(entry), byteOffset(entry), into);
}

export function value(arena: Arena, entry: Pointer, into: Slice): Slice {
  return readPacked(arena.block(entry), valueOffset(arena, entry), into);
}

/** Replaces the value of an entry that is in no heap. The entry may move. */
export function withValue(arena: Arena, entry: Pointer, name: Slice, bytes: Slice): Pointer {
  const nameBytes = packedSize(name.length);
  const start = byteOffset(entry) + nameBytes;
  const isSameSize = packedEnd(arena.block(entry), start) - start === packedSize(bytes.length);
  const fitted = isSameSize ? entry : arena.resize(entry, sizeFor(name, bytes), nameBytes);
  writePacked(arena.block(fitted), byteOffset(fitted) + nameBytes, bytes);
  return fitted;
}

/** Makes room for a slot. The entry moves if it had none. */
export function withSlot(arena: Arena, entry: Pointer): Pointer {
  const bytes = packedEnd(arena.block(entry), valueOffset(arena, entry)) - byteOffset(entry);
  return bytes + SLOT_BYTES <= arena.sizeOf(entry) ? entry : arena.resize(entry, bytes + SLOT_BYTES, bytes);
}

function sizeFor(name: Slice, bytes: Slice): number {
  const size = packedSize(name.length) + packedSize(bytes.length);
  return size > MAX_TIGHT_BYTES ? size + SLOT_BYTES : size;
}

function valueOffset(arena: Arena, entry: Pointer): number {
  return packedEnd(arena.block(entry), byteOffset(entry));
}
