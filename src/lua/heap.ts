import { collectGarbage, heapUsage } from '#runtime/heap';
import { MAX_STRING_LENGTH } from '../protocol/bytes.ts';
import { OutOfMemory } from './errors.ts';

export const MAX_STRING_BYTES = MAX_STRING_LENGTH;
export const SLOT_BYTES = 8;

/** The part of V8's heap limit that only short-lived objects can use. */
const YOUNG_GENERATION_BYTES = 48 * 2 ** 20;
const COLLECT_ABOVE = 0.7;
/** Lower than COLLECT_ABOVE, so that a script near the limit is not collected at every check. */
const REFUSE_ABOVE = 0.6;

/** Throws unless the JavaScript heap can take `bytes` more and stay well clear of the limit at which V8 aborts. */
export function requireHeapRoom(bytes: number): void {
  const { usedBytes, limitBytes } = heapUsage();
  const limit = Math.max(limitBytes - YOUNG_GENERATION_BYTES, limitBytes / 4);
  if (usedBytes + bytes < limit * COLLECT_ABOVE) return;
  // Without a collection, what one runaway script left behind would count against the next.
  if (bytes < limit * REFUSE_ABOVE) collectGarbage();
  if (usedHeapBytes() + bytes > limit * REFUSE_ABOVE) throw new OutOfMemory();
}

export function usedHeapBytes(): number {
  return heapUsage().usedBytes;
}
