import type { Block } from '../../protocol/block.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../arena/arena.ts';
import { byteOffset, type Pointer, wordOffset } from '../arena/pointer.ts';
import { roundedSize } from '../arena/size-classes.ts';
import { packedEnd, packedEquals, packedSize, readPacked, writePacked } from '../strings/packed-string.ts';

// One key of a database:
//
//     | header | value | TTL slot | key, packed | embedded bytes |
//        4        4        4
//
//     header:  | access: 24 bits (LRU or LFU) | snapshot mark: 1 | encoding: 2 | type: 5 |
//
// What the value word means is up to the type: mostly a pointer. The TTL slot is the key's place in
// the TTL index, plus one; 0 means that it has no TTL.

const HEADER = 0;
const VALUE = 1;
const TTL_SLOT = 2;
export const KEY_OFFSET_BYTES = 12;

export const TYPE_COUNT = 32;
const TYPE_MASK = TYPE_COUNT - 1;
const ENCODING_SHIFT = 5;
const ENCODING_MASK = 0x60;
const MARK_BIT = 0x80;
const ACCESS_SHIFT = 8;

/** An entry with no value yet, and room for `embeddedBytes` after its key. */
export function create(arena: Arena, key: Slice, type: number, embeddedBytes: number): Pointer {
  const entry = arena.allocate(sizeFor(key, embeddedBytes));
  arena.setInt(entry, HEADER, type);
  arena.setInt(entry, VALUE, 0);
  arena.setInt(entry, TTL_SLOT, 0);
  writePacked(arena.block(entry), byteOffset(entry) + KEY_OFFSET_BYTES, key);
  return entry;
}

/** A new entry that takes over this one's value and access bits under another key. */
export function renamed(arena: Arena, entry: Pointer, key: Slice, embeddedBytes: number): Pointer {
  const twin = create(arena, key, 0, embeddedBytes);
  arena.setInt(twin, HEADER, arena.getInt(entry, HEADER));
  arena.setInt(twin, VALUE, value(arena, entry));
  const block = arena.block(entry);
  const twinBlock = arena.block(twin);
  const start = embeddedOffset(block, entry);
  block.copy(start, start + embeddedBytes, twinBlock, embeddedOffset(twinBlock, twin));
  return twin;
}

/** Whether the entry of this key is just the size that it would get for `embeddedBytes`. */
export function suits(arena: Arena, entry: Pointer, key: Slice, embeddedBytes: number): boolean {
  return arena.sizeOf(entry) === roundedSize(sizeFor(key, embeddedBytes));
}

export function key(arena: Arena, entry: Pointer, into: Slice): Slice {
  return readPacked(arena.block(entry), byteOffset(entry) + KEY_OFFSET_BYTES, into);
}

export function hasKey(arena: Arena, entry: Pointer, key: Slice): boolean {
  return packedEquals(arena.block(entry), byteOffset(entry) + KEY_OFFSET_BYTES, key);
}

export function embedded(arena: Arena, entry: Pointer, length: number, into: Slice): Slice {
  const block = arena.block(entry);
  const start = embeddedOffset(block, entry);
  return into.point(block, start, start + length);
}

export function setEmbedded(arena: Arena, entry: Pointer, bytes: Slice): void {
  const block = arena.block(entry);
  bytes.copyTo(block, embeddedOffset(block, entry));
}

/** For `typeIn` and `encodingIn`, where both are wanted. */
export function header(arena: Arena, entry: Pointer): number {
  return arena.getInt(entry, HEADER);
}

export function typeIn(header: number): number {
  return header & TYPE_MASK;
}

export function encodingIn(header: number): number {
  return (header & ENCODING_MASK) >> ENCODING_SHIFT;
}

export function type(arena: Arena, entry: Pointer): number {
  return typeIn(header(arena, entry));
}

export function encoding(arena: Arena, entry: Pointer): number {
  return encodingIn(header(arena, entry));
}

export function setEncoding(arena: Arena, entry: Pointer, code: number): void {
  setHeaderBits(arena, entry, ENCODING_MASK, code << ENCODING_SHIFT);
  noteChange(arena);
}

export function mark(arena: Arena, entry: Pointer): boolean {
  return (arena.getInt(entry, HEADER) & MARK_BIT) !== 0;
}

export function setMark(arena: Arena, entry: Pointer, marked: boolean): void {
  setHeaderBits(arena, entry, MARK_BIT, marked ? MARK_BIT : 0);
}

export function access(arena: Arena, entry: Pointer): number {
  return arena.getInt(entry, HEADER) >>> ACCESS_SHIFT;
}

export function setAccess(arena: Arena, entry: Pointer, bits: number): void {
  setHeaderBits(arena, entry, -1 << ACCESS_SHIFT, bits << ACCESS_SHIFT);
}

export function value(arena: Arena, entry: Pointer): number {
  return arena.getInt(entry, VALUE);
}

export function setValue(arena: Arena, entry: Pointer, word: number): void {
  arena.setInt(entry, VALUE, word);
  noteChange(arena);
}

export function ttlSlot(arena: Arena, entry: Pointer): number {
  return arena.getInt(entry, TTL_SLOT);
}

export function setTtlSlot(arena: Arena, entry: Pointer, slot: number): void {
  arena.setInt(entry, TTL_SLOT, slot);
}

function noteChange(arena: Arena): void {
  arena.entryVersion = (arena.entryVersion + 1) | 0;
}

function sizeFor(name: Slice, embeddedBytes: number): number {
  return KEY_OFFSET_BYTES + packedSize(name.length) + embeddedBytes;
}

function embeddedOffset(block: Block, entry: Pointer): number {
  return packedEnd(block, byteOffset(entry) + KEY_OFFSET_BYTES);
}

function setHeaderBits(arena: Arena, entry: Pointer, mask: number, bits: number): void {
  const words = arena.words(entry);
  const at = wordOffset(entry) + HEADER;
  words[at] = (words[at] & ~mask) | bits;
}
