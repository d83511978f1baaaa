// Finds a big object's members by name. It is a table with linear probing, which holds positions and no names:
//
//     | kind | capacity | slots that are not empty | slot | slot | ...
//
// A slot has FIRST_POSITION + position in as many low bits as the capacity needs, and the name's hash in the rest.
// A deletion moves only the last member, so the other positions stay true.
import type { Arena } from '../../../structures/arena/arena.ts';
import { type Pointer, wordOffset } from '../../../structures/arena/pointer.ts';
import { Kind } from './allocations.ts';
import type { Journal } from './journal.ts';

const CAPACITY = 1;
const FILLED = 2;
const SLOTS = 3;

const EMPTY = 0;
const DELETED = 1;
const FIRST_POSITION = 2;

const MAX_LOAD = 0.9;
const MIN_LOAD = 0.1;
/** A table that has had to grow gets room for this many times its members. */
export const GROWTH = 1.3;

export function create(journal: Journal, memberCount: number): Pointer {
  const { arena } = journal;
  const capacity = Math.ceil((memberCount + 1) / MAX_LOAD) + 1;
  const index = journal.allocate(4 * (SLOTS + capacity));
  arena.words(index).fill(EMPTY, wordOffset(index), wordOffset(index) + SLOTS + capacity);
  arena.setInt(index, 0, Kind.index);
  arena.setInt(index, CAPACITY, capacity);
  return index;
}

/** Some slot must stay empty, or a search for a missing name would never end. */
export function isFull(arena: Arena, index: Pointer): boolean {
  return arena.getInt(index, FILLED) + 1 > arena.getInt(index, CAPACITY) * MAX_LOAD;
}

export function isSparse(arena: Arena, index: Pointer, memberCount: number): boolean {
  return memberCount + 1 < arena.getInt(index, CAPACITY) * MIN_LOAD;
}

/**
 * Offers the positions that may have a name of this hash. Returns the word of the slot that was accepted, or else,
 * negated, that of the empty slot where the name belongs.
 */
export function probe(arena: Arena, index: Pointer, hash: number, accepts: (position: number) => boolean): number {
  const capacity = arena.getInt(index, CAPACITY);
  const mask = positionMask(capacity);
  for (let at = (hash & 0x7fffffff) % capacity; ; at = at + 1 === capacity ? 0 : at + 1) {
    const slot = arena.getInt(index, SLOTS + at);
    if (slot === EMPTY) return -(SLOTS + at);
    if (slot !== DELETED && ((slot ^ hash) & ~mask) === 0 && accepts((slot & mask) - FIRST_POSITION)) return SLOTS + at;
  }
}

/** Fills the empty slot that `probe` gave. It keeps no journal, so it serves a new index. */
export function occupy(arena: Arena, index: Pointer, word: number, hash: number, position: number): void {
  arena.setInt(index, word, slotFor(arena, index, hash, position));
  arena.setInt(index, FILLED, arena.getInt(index, FILLED) + 1);
}

export function add(journal: Journal, index: Pointer, hash: number, position: number): void {
  const word = -probe(journal.arena, index, hash, () => false);
  journal.touchWord(index, word);
  journal.touchWord(index, FILLED);
  occupy(journal.arena, index, word, hash, position);
}

/** Gives a member another position, or none. */
export function move(journal: Journal, index: Pointer, hash: number, from: number, to?: number): void {
  const { arena } = journal;
  const word = probe(arena, index, hash, (position) => position === from);
  journal.touchWord(index, word);
  arena.setInt(index, word, to === undefined ? DELETED : slotFor(arena, index, hash, to));
}

function slotFor(arena: Arena, index: Pointer, hash: number, position: number): number {
  return (hash & ~positionMask(arena.getInt(index, CAPACITY))) | (FIRST_POSITION + position);
}

function positionMask(capacity: number): number {
  return -1 >>> Math.clz32(capacity + FIRST_POSITION);
}
