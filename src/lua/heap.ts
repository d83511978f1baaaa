import { MAX_STRING_LENGTH } from '../protocol/bytes.ts';
import { OutOfMemory } from './errors.ts';

export const MAX_STRING_BYTES = MAX_STRING_LENGTH;
export const SLOT_BYTES = 8;

/** The JavaScript heap, on which Lua's values lie. */
export interface LuaHeap {
  readonly usedBytes: number;
  /** Whether it can take this much more and stay well clear of the limit at which the process ends. */
  hasRoom(bytes: number): boolean;
}

export function requireRoom(heap: LuaHeap, bytes: number): void {
  if (!heap.hasRoom(bytes)) throw new OutOfMemory();
}

/** Set only while Lua code runs. A table grows without knowing its state, to which a reference would cost every table a word. */
let runningHeap: LuaHeap | undefined;

/** Returns the heap that was in use, for the caller to put back. */
export function useHeap(heap: LuaHeap | undefined): LuaHeap | undefined {
  const outerHeap = runningHeap;
  runningHeap = heap;
  return outerHeap;
}

export function requireRoomForTable(bytes: number): void {
  if (runningHeap) requireRoom(runningHeap, bytes);
}
