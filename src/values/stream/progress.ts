import { addInt64, type Int64 } from '../../protocol/integer.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { type ConsumerGroup, UNKNOWN_COUNT } from './consumer-group.ts';
import type { StreamEntries } from './stream-entries.ts';

// How far a group has read is a count, which holds only while no entry ahead of the group is deleted.

/** How many entries the group has yet to be given, if that can be told. */
export function lagOf(stream: StreamEntries, { lastId, entriesRead }: ConsumerGroup): Int64 | undefined {
  const { entriesAdded, firstId, length } = stream;
  if (entriesAdded === 0 || length === 0) return 0;
  if (lastId.compare(firstId) < 0 && stream.maxDeletedId.compare(firstId) < 0) return length;
  const isCounted = entriesRead !== UNKNOWN_COUNT && !hasGapFrom(stream, lastId);
  const read = isCounted ? entriesRead : countUpTo(stream, lastId);
  return read === UNKNOWN_COUNT ? undefined : addInt64(entriesAdded, -read);
}

/** Moves a group on to the next entry of its stream. */
export function advanceGroup(stream: StreamEntries, group: ConsumerGroup, id: StreamId): void {
  const { entriesRead, lastId } = group;
  if (entriesRead !== UNKNOWN_COUNT && lastId.compare(stream.firstId) >= 0 && !hasGapFrom(stream, lastId)) {
    group.entriesRead = addInt64(entriesRead, 1) ?? UNKNOWN_COUNT;
  } else if (stream.entriesAdded !== 0) {
    group.entriesRead = countUpTo(stream, id);
  }
  group.lastId = id;
}

function hasGapFrom({ maxDeletedId }: StreamEntries, id: StreamId): boolean {
  return !maxDeletedId.isZero && id.compare(maxDeletedId) <= 0;
}

/** How many entries a stream that is not empty has had up to an ID. That is known only at its two ends. */
function countUpTo({ entriesAdded, firstId, lastId, maxDeletedId, length }: StreamEntries, id: StreamId): Int64 {
  if (!id.isZero && id.compare(maxDeletedId) < 0) return UNKNOWN_COUNT;
  if (id.compare(lastId) === 0) return entriesAdded;
  const isWhole = maxDeletedId.isZero || maxDeletedId.compare(firstId) < 0;
  const order = id.compare(firstId);
  if (!isWhole || order > 0) return UNKNOWN_COUNT;
  return addInt64(entriesAdded, (order === 0 ? 1 : 0) - length) ?? UNKNOWN_COUNT;
}
