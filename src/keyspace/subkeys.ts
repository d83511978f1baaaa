import type { Args } from '../protocol/args.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { Slice } from '../protocol/slice.ts';

const COLON = 0x3a;
const ZERO = 0x30;
const KEPT_BUFFER_BYTES = 64 * 1024;

/** The hash fields that the next keyspace event is about. A handler adds them just before it calls `changed`. */
export class Subkeys {
  /** Nothing is collected unless somebody subscribes to subkey events. */
  isWanted = false;
  /** As they are published: `5:first,6:second`. */
  readonly list = new ByteBuffer();

  add(subkey: Slice): void {
    if (!this.isWanted) return;
    const { list } = this;
    if (list.length > 0) list.appendText(',');
    list.appendDecimal(subkey.length);
    list.appendByte(COLON);
    list.append(subkey);
  }

  addArguments(args: Args, indexes: readonly number[]): void {
    if (this.isWanted) for (const index of indexes) this.add(args.at(index));
  }

  forEach(visit: (subkey: Slice) => void): void {
    const { block, length } = this.list;
    const subkey = new Slice();
    for (let at = 0; at < length; at = subkey.end + 1) {
      let size = 0;
      while (block.bytes[at] !== COLON) size = size * 10 + block.bytes[at++] - ZERO;
      visit(subkey.point(block, at + 1, at + 1 + size));
    }
  }

  clear(): void {
    this.list.length = 0;
    if (this.list.capacity > KEPT_BUFFER_BYTES) this.list.release();
  }
}
