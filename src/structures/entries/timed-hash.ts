import type { Arena } from '../arena/arena.ts';
import { NULL, type Pointer } from '../arena/pointer.ts';

// What stands between a key and its hash once a field has been given a TTL:
//
//     | contents | expiry heap | key entry | slot in the database's heap |
//          4            4            4                  4
//
// The contents are a listpack or a hash table, and only a table has a heap of its fields. The key
// entry is valid while the hash is in a database's index.

const CONTENTS = 0;
const HEAP = 1;
const KEY_ENTRY = 2;
const HEADER_BYTES = 16;

export function create(arena: Arena, fields: Pointer): Pointer {
  const header = arena.allocate(HEADER_BYTES);
  setContents(arena, header, fields);
  setHeap(arena, header, NULL);
  return header;
}

export function contents(arena: Arena, header: Pointer): Pointer {
  return arena.getPointer(header, CONTENTS);
}

export function setContents(arena: Arena, header: Pointer, pointer: Pointer): void {
  arena.setPointer(header, CONTENTS, pointer);
}

export function heap(arena: Arena, header: Pointer): Pointer {
  return arena.getPointer(header, HEAP);
}

export function setHeap(arena: Arena, header: Pointer, pointer: Pointer): void {
  arena.setPointer(header, HEAP, pointer);
}

export function keyEntry(arena: Arena, header: Pointer): Pointer {
  return arena.getPointer(header, KEY_ENTRY);
}

export function setKeyEntry(arena: Arena, header: Pointer, entry: Pointer): void {
  arena.setPointer(header, KEY_ENTRY, entry);
}
