import { RdbType } from '../../codec/codes.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { NULL, type Pointer } from '../../structures/arena/pointer.ts';
import { STREAM } from '../../structures/stream/layout.ts';

/** The oldest `RdbType`, of those that respite writes, that holds all of a stream. */
export function rdbTypeOf(arena: Arena, stream: Pointer): number {
  if (arena.getInt(stream, STREAM.releasedCount) > 0) return RdbType.streamWithReleases;
  return arena.getPointer(stream, STREAM.idempotence) === NULL ? RdbType.streamWithCounts : RdbType.streamWithProducers;
}
