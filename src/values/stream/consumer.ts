import type { Int64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { CONSUMER } from '../../structures/stream/layout.ts';
import { PendingList, type PendingListReads } from './pending.ts';

/** The active time of a consumer that was never given an entry. */
export const NEVER = -1;

export class Consumer extends PendingList {
  declare readonly reads: PendingListReads | 'record' | 'name' | 'seenAtMs' | 'activeAtMs';

  /** Valid until the next consumer's name is read. */
  get name(): Slice {
    return this.layout.consumers.keyOf(this.record);
  }

  /** When it last tried to read or claim. */
  get seenAtMs(): Int64 {
    return this.layout.arena.getInt64(this.record, CONSUMER.seenAtMs);
  }

  set seenAtMs(timeMs: Int64) {
    this.layout.arena.setInt64(this.record, CONSUMER.seenAtMs, timeMs);
  }

  /** When it last succeeded, or NEVER. */
  get activeAtMs(): Int64 {
    return this.layout.arena.getInt64(this.record, CONSUMER.activeAtMs);
  }

  set activeAtMs(timeMs: Int64) {
    this.layout.arena.setInt64(this.record, CONSUMER.activeAtMs, timeMs);
  }
}
