import type { SavedStream } from '../../keyspace/snapshot/format.ts';
import type { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { ACTIVE_TIMES_AUX } from '../codes.ts';
import { writeAux, writeId, writeInt64, writeLength, writeRawId, writeString } from './output.ts';

/** All of a stream that follows its nodes. */
export function* writeStreamTail(out: ByteBuffer, stream: SavedStream): Walk {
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
    for (const entry of group.pendingEntries()) {
      writeRawId(out, entry.id);
      writeInt64(out, entry.deliveredAtMs);
      writeLength(out, entry.deliveryCount);
      yield;
    }
    writeLength(out, group.consumerCount);
    for (const consumer of group.consumers()) {
      writeString(out, consumer.name);
      writeInt64(out, consumer.seenAtMs);
      writeLength(out, consumer.pendingCount);
      for (const entry of consumer.pendingEntries()) {
        writeRawId(out, entry.id);
        yield;
      }
      activeTimes.push(consumer.activeAtMs);
      hasOwnActiveTime ||= consumer.activeAtMs !== consumer.seenAtMs;
    }
  }
  if (hasOwnActiveTime) writeAux(out, ACTIVE_TIMES_AUX, activeTimes.join(' '));
}
