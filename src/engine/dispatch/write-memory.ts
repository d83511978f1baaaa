import type { Gate } from '../../keyspace/gate.ts';
import type { Args } from '../../protocol/args.ts';
import { CLASS_COUNT } from '../../structures/arena/size-classes.ts';
import { CHUNK_BYTES } from '../../structures/arena/span.ts';

/** More than any structure spends on one element beyond its bytes. */
const BYTES_PER_ARGUMENT = 96;
/** Below this, a reservation need not know how the bytes are divided. */
const SMALL_REQUEST_BYTES = 1024 * 1024;

/** Takes from the system what storing a write's arguments can need, and returns false if that is refused. */
export function reserveForArguments(gate: Gate, args: Args): boolean {
  const { byteLength, count } = args;
  // Each argument may be the first of its size class, and open a slab.
  const slabBytes = Math.min(count, CLASS_COUNT) * CHUNK_BYTES;
  const totalBytes = byteLength + (byteLength >> 3) + count * BYTES_PER_ARGUMENT + slabBytes;
  let largestBytes = 0;
  if (totalBytes > SMALL_REQUEST_BYTES) {
    for (let i = 0; i < count; i++) largestBytes = Math.max(largestBytes, args.lengthAt(i) + BYTES_PER_ARGUMENT);
  }
  gate.store.arena.promisedBytes = 0;
  return gate.reserve(totalBytes, largestBytes);
}
