import { ByteBuffer } from '../../../protocol/byte-buffer.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL } from '../../../structures/arena/pointer.ts';
import { NameTree, SEVERAL_RECORDS_BYTES } from './name-tree.ts';
import { ORDERED_BYTES, writeOrdered } from './ordered-number.ts';

const TIME_BYTES = 8;

/**
 * The keys that an index must read again when a TTL ends, each with that time. A key without a document is among
 * them too, since the field that keeps it out may be the one that expires.
 */
export class Deadlines {
  readonly #arena: Arena;
  readonly #byKey: NameTree;
  /** Keyed by the time, and then the key. */
  readonly #byTime: NameTree;
  readonly #name = new ByteBuffer();

  constructor(arena: Arena) {
    this.#arena = arena;
    this.#byKey = new NameTree(arena, TIME_BYTES);
    this.#byTime = new NameTree(arena, TIME_BYTES);
  }

  get bytes(): number {
    return this.#byKey.bytes + this.#byTime.bytes;
  }

  /** Infinity takes the key out. If memory is refused, nothing changes. */
  set(key: Slice, timeMs: number): void {
    const arena = this.#arena;
    const old = this.#byKey.find(key);
    const oldMs = old === NULL ? Infinity : arena.getDouble(old, 0);
    if (timeMs === oldMs) return;
    if (timeMs !== Infinity) arena.demand(2 * key.length + SEVERAL_RECORDS_BYTES);
    if (old !== NULL) this.#byTime.delete(this.#byTime.find(this.#nameOf(oldMs, key)));
    if (timeMs === Infinity) return this.#byKey.delete(old);
    arena.setDouble(old || this.#byKey.create(key), 0, timeMs);
    arena.setDouble(this.#byTime.create(this.#nameOf(timeMs, key)), 0, timeMs);
  }

  /** A copy of a key whose time is before this one, if there is any. */
  firstBefore(timeMs: number): Slice | undefined {
    const first = this.#byTime.first();
    if (first === NULL || this.#arena.getDouble(first, 0) >= timeMs) return undefined;
    const { block, start, end } = this.#byTime.keyOf(first);
    return new Slice(block, start + ORDERED_BYTES, end).copy();
  }

  *compact(): Walk {
    yield* this.#byKey.compact();
    yield* this.#byTime.compact();
  }

  dispose(steps: number): boolean {
    return this.#byKey.dispose(steps) && this.#byTime.dispose(steps);
  }

  #nameOf(timeMs: number, key: Slice): Slice {
    writeOrdered(this.#name, timeMs);
    this.#name.append(key);
    return this.#name.contents();
  }
}
