import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import type { PendingEntry, PendingList } from '../../values/stream/pending.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';
import { ACTIVE_TIMES_AUX } from '../codes.ts';
import { writeAux, writeId, writeInt64, writeLength, writeRawId, writeString } from './output.ts';

export function* pendingEntries(list: PendingList): Generator<PendingEntry> {
  for (let entry = list.pendingFrom(StreamId.MIN); entry; entry = list.pendingAfter(entry.id)) yield entry;
}

/** All of a stream that follows its nodes. */
export function writeStreamTail(out: ByteBuffer, stream: StreamValue): void {
  const activeTimes: Int64[] = [];
  let hasOwnActiveTime = false;
  writeLength(out, stream.length);
  writeId(out, stream.lastId);
  writeId(out, stream.firstId);
  writeId(out, stream.maxDeletedId);
  writeLength(out, stream.entriesAdded);
  writeLength(out, stream.groupCount);
  for (const group of stream.groups()) {
    writeString(out, group.name);
    writeId(out, group.lastId);
    writeLength(out, group.entriesRead);
    writeLength(out, group.pendingCount);
    for (const entry of pendingEntries(group)) {
      writeRawId(out, entry.id);
      writeInt64(out, entry.deliveredAtMs);
      writeLength(out, entry.deliveryCount);
    }
    writeLength(out, group.consumerCount);
    for (const consumer of group.consumers()) {
      writeString(out, consumer.name);
      writeInt64(out, consumer.seenAtMs);
      writeLength(out, consumer.pendingCount);
      for (const entry of pendingEntries(consumer)) writeRawId(out, entry.id);
      activeTimes.push(consumer.activeAtMs);
      hasOwnActiveTime ||= consumer.activeAtMs !== consumer.seenAtMs;
    }
  }
  if (hasOwnActiveTime) writeAux(out, ACTIVE_TIMES_AUX, activeTimes.join(' '));
}
