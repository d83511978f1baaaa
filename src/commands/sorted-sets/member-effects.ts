import type { Call } from '../../engine/dispatch/call.ts';
import { formatDouble } from '../../protocol/double-text.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { SortedSetValue } from '../../values/sorted-set/sorted-set-value.ts';

const MEMBERS_PER_EFFECT = 256;

/** Like `db.store`, for a result that Redis 7.0 could not compute: it is propagated as its members. */
export function storeAsMembers({ db, effects }: Call, key: Slice, result: SortedSetValue, event: string): void {
  const replaces = db.peek(key) !== undefined;
  db.store(key, result, event);
  if (!effects.isHeard) return;
  if (replaces) effects.instead('DEL', key);
  let count = 0;
  result.forEach((member, score) => {
    if (count++ % MEMBERS_PER_EFFECT === 0) effects.instead('ZADD', key);
    effects.add(formatDouble(score));
    effects.add(member);
  });
}
