import type { Reply } from '../../protocol/reply.ts';
import type { EntryCursor } from '../../structures/stream/entry-cursor.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { StreamValue } from '../../values/stream/stream-value.ts';

/** The entry that a cursor stands on: its ID, then its fields and values. The caller adds `more` items to it. */
export function writeEntry(reply: Reply, stream: ReadOnly<StreamValue>, { id, node }: EntryCursor, more = 0): void {
  reply.array(2 + more);
  reply.bulk(stream.spell(id));
  reply.array(node.fieldCount * 2);
  for (let i = 0; i < node.fieldCount; i++) {
    reply.bulk(node.takeField());
    reply.bulk(node.takeValue());
  }
}

/** An array of a cursor's next entries, up to `limit`. Returns how many. */
export function writeEntries(reply: Reply, stream: ReadOnly<StreamValue>, cursor: EntryCursor, limit: number): number {
  const start = reply.position;
  let count = 0;
  for (; count < limit && !reply.overflowed && cursor.next(); count++) writeEntry(reply, stream, cursor);
  reply.array(count, start);
  return count;
}
