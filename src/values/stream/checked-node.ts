import type { CheckedListpack } from '../../codec/packed.ts';
import { demand } from '../../codec/rdb-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import { addDelta } from '../../protocol/uint64.ts';
import { DELETED, SAME_FIELDS } from '../../structures/stream/node.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';

const CORRUPT = 'corrupt stream node';

/** Checks a node, laid out as `StreamNode` describes, and shows its live entries: each ID, then any fields and values. */
export function walkStreamNode(
  pack: CheckedListpack,
  masterId: StreamId,
  visitEntry: (id: StreamId, fieldCount: number) => void,
  visitText?: (text: Slice) => void,
): void {
  let live = countFrom(pack);
  let deleted = countFrom(pack);
  const masterFields: Slice[] = [];
  const masterFieldCount = countFrom(pack);
  for (let i = 0; i < masterFieldCount; i++) {
    const field = pack.next();
    if (visitText) masterFields.push(field.copy());
  }
  demand(pack.nextInteger() === 0 && !pack.isAtEnd, CORRUPT);
  while (!pack.isAtEnd) {
    const flags = countFrom(pack);
    const ms = addDelta(masterId.ms, pack.nextInteger());
    const id = new StreamId(ms, addDelta(masterId.sequence, pack.nextInteger()));
    const isLive = (flags & DELETED) === 0;
    const isSame = (flags & SAME_FIELDS) !== 0;
    const fieldCount = isSame ? masterFieldCount : countFrom(pack);
    demand(flags <= (DELETED | SAME_FIELDS) && fieldCount > 0, CORRUPT);
    if (isLive) visitEntry(id, fieldCount);
    for (let i = 0; i < fieldCount; i++) {
      const field = isSame ? masterFields[i] : pack.next(0);
      const value = pack.next(1);
      if (!isLive || !visitText) continue;
      visitText(field);
      visitText(value);
    }
    demand(countFrom(pack) === (isSame ? 3 + fieldCount : 4 + 2 * fieldCount), CORRUPT);
    if (isLive) live--;
    else deleted--;
  }
  demand(live === 0 && deleted === 0, CORRUPT);
}

function countFrom(pack: CheckedListpack): number {
  const count = pack.nextInteger();
  demand(typeof count === 'number' && count >= 0, CORRUPT);
  return count;
}
