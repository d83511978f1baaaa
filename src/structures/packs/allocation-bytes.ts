import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer } from '../arena/pointer.ts';

// Listpacks and intsets hold no pointers, so their bytes can enter and leave the arena as they are.

export function create(arena: Arena, bytes: Slice): Pointer {
  const pointer = arena.allocate(bytes.length);
  bytes.copyTo(arena.block(pointer), byteOffset(pointer));
  return pointer;
}

export function read(arena: Arena, pointer: Pointer, length: number, into: Slice): Slice {
  return into.point(arena.block(pointer), byteOffset(pointer), byteOffset(pointer) + length);
}
