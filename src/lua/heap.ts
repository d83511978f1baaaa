import { constants } from 'node:buffer';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { OutOfMemory } from './errors.ts';

export const MAX_STRING_BYTES = constants.MAX_STRING_LENGTH;
export const SLOT_BYTES = 8;

/** The part of V8's heap limit that only short-lived objects can use. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;
const COLLECT_ABOVE = 0.7;
/** Lower than COLLECT_ABOVE, so that a script near the limit is not collected at every check. */
const REFUSE_ABOVE = 0.6;

/** Throws unless the JavaScript heap can take `bytes` more and stay well clear of the limit at which V8 aborts. */
export function requireHeapRoom(bytes: number): void {
  const statistics = getHeapStatistics();
  const limit = Math.max(statistics.heap_size_limit - YOUNG_GENERATION_BYTES, statistics.heap_size_limit / 4);
  if (statistics.used_heap_size + bytes < limit * COLLECT_ABOVE) return;
  if (bytes < limit * REFUSE_ABOVE) collectGarbage();
  if (usedHeapBytes() + bytes > limit * REFUSE_ABOVE) throw new OutOfMemory();
}

export function usedHeapBytes(): number {
  return getHeapStatistics().used_heap_size;
}

/** Without a collection, what one runaway script left behind would count against the next. */
function collectGarbage(): void {
  if (globalThis.gc) return void globalThis.gc();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  setFlagsFromString('--no-expose-gc');
}
