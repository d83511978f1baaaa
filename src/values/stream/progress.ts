import type { Int64 } from '../../protocol/integer.ts';
import { addToCount, type StreamId } from '../../structures/stream/stream-id.ts';
import type { ReadOnly } from '../read-only.ts';
import { type ConsumerGroup, UNKNOWN_COUNT } from './consumer-group.ts';
import type { StreamValue } from './stream-value.ts';

// How far a group has read is a count, which holds only while no entry ahead of the group is deleted.

/** How many entries the group has yet to be given, if that can be told. */
export function lagOf(
  stream: ReadOnly<StreamValue>,
  { lastId, entriesRead }: ReadOnly<ConsumerGroup>,
): Int64 | undefined {
  const { entriesAdded, length } = stream;
  if (entriesAdded === 0 || length === 0) return 0;
  // What was trimmed before the group came to it will never be delivered.
  if (lastId.compare(stream.firstId) < 0 && !hasGap(stream)) return length;
  const isCounted = entriesRead !== UNKNOWN_COUNT && !hasGapFrom(stream, lastId);
  const read = isCounted ? entriesRead : countUpTo(stream, lastId);
  return read === UNKNOWN_COUNT ? undefined : addToCount(entriesAdded, -read);
}

/** Moves a group on to the next entry of its stream. */
export function advanceGroup(stream: StreamValue, group: ConsumerGroup, id: StreamId): void {
  const { entriesRead, lastId } = group;
  if (entriesRead !== UNKNOWN_COUNT && lastId.compare(stream.firstId) >= 0 && !hasGapFrom(stream, lastId)) {
    group.entriesRead = addToCount(entriesRead, 1);
  } else if (stream.entriesAdded !== 0) {
    group.entriesRead = countUpTo(stream, id);
  }
  group.lastId = id;
}

/** A count of entries read, lowered to the number that the stream has had. */
export function plausibleCount({ entriesAdded }: ReadOnly<StreamValue>, entriesRead: Int64): Int64 {
  return entriesAdded >= 0 && entriesRead > entriesAdded ? entriesAdded : entriesRead;
}

function hasGapFrom(stream: ReadOnly<StreamValue>, id: StreamId): boolean {
  return stream.length > 0 && hasGap(stream) && id.compare(stream.maxDeletedId) <= 0;
}

/** Whether an entry after the first has been deleted. */
function hasGap(stream: ReadOnly<StreamValue>): boolean {
  const { maxDeletedId } = stream;
  return !maxDeletedId.isZero && maxDeletedId.compare(stream.firstId) >= 0;
}

/** How many entries the stream has had up to an ID. That is known only at its two ends. */
export function countUpTo(stream: ReadOnly<StreamValue>, id: StreamId): Int64 {
  const { entriesAdded, length } = stream;
  const toLast = id.compare(stream.lastId);
  if (toLast === 0 || (toLast < 0 && length === 0)) return entriesAdded;
  if (!id.isZero && id.compare(stream.maxDeletedId) < 0) return UNKNOWN_COUNT;
  const toFirst = id.compare(stream.firstId);
  if (toFirst > 0 || hasGap(stream)) return UNKNOWN_COUNT;
  return addToCount(entriesAdded, (toFirst === 0 ? 1 : 0) - length);
}
