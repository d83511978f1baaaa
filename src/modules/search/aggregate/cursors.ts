import { ByteBuffer, MAX_BUFFER_BYTES } from '../../../protocol/byte-buffer.ts';
import { decodeLatin1 } from '../../../protocol/bytes.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import type { Random } from '../../../structures/random.ts';
import type { SearchIndex } from '../index/search-index.ts';
import type { Printed } from './value.ts';

const NEWLINE = 0x0a;
/** For its objects on the heap. */
const OVERHEAD_BYTES = 512;

export interface CursorOptions {
  readonly index: SearchIndex;
  /** The user whose permissions its rows were chosen by, and who alone may read them. */
  readonly owner: object | undefined;
  readonly maxIdleMs: number;
  rowsPerRead: number;
}

/** The rows of an aggregation that have yet to be read. They are as they were when it ran, and lie off the heap. */
export class Cursor {
  readonly options: CursorOptions;
  /** What the first reply starts with. */
  total = 0;
  lastReadMs = 0;
  /** A line of JSON for each row. */
  readonly #rows = new ByteBuffer();
  #at = 0;

  constructor(options: CursorOptions) {
    this.options = options;
  }

  get bytes(): number {
    return OVERHEAD_BYTES + this.#rows.capacity;
  }

  get isSpent(): boolean {
    return this.#at === this.#rows.length;
  }

  readonly add = (row: Printed[]): void => {
    const line = `${JSON.stringify(row)}\n`;
    if (this.#rows.length + line.length > MAX_BUFFER_BYTES)
      throw new CommandError("A cursor's rows may take at most 2 GB");
    this.#rows.appendText(line);
  };

  read(emit: (row: Printed[]) => void): void {
    const { bytes } = this.#rows.block;
    for (let left = this.options.rowsPerRead; left > 0 && !this.isSpent; left--) {
      const end = bytes.indexOf(NEWLINE, this.#at);
      emit(JSON.parse(decodeLatin1(bytes, this.#at, end)));
      this.#at = end + 1;
    }
  }
}

export class Cursors {
  /** Counts in `used_memory`. */
  bytes = 0;
  readonly #byId = new Map<number, Cursor>();

  get size(): number {
    return this.#byId.size;
  }

  countFor(index: SearchIndex): number {
    let count = 0;
    for (const { options } of this.#byId.values()) if (options.index === index) count++;
    return count;
  }

  /** Returns its ID. */
  add(cursor: Cursor, random: Random): number {
    let id: number;
    do id = 1 + random.below(2 ** 31 - 2);
    while (this.#byId.has(id));
    this.#byId.set(id, cursor);
    this.bytes += cursor.bytes;
    return id;
  }

  find(id: number): Cursor | undefined {
    return this.#byId.get(id);
  }

  delete(id: number): void {
    this.bytes -= this.#byId.get(id)?.bytes ?? 0;
    this.#byId.delete(id);
  }

  deleteWhere(condition: (cursor: Cursor) => boolean): void {
    for (const [id, cursor] of this.#byId) if (condition(cursor)) this.delete(id);
  }
}
