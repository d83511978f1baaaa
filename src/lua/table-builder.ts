import { NODE_SLOTS, VALUE } from './hash-part.ts';
import { intern, Table } from './table.ts';
import { allocateSlots } from './table-sizing.ts';
import type { Value } from './values.ts';

/** A table with more entries than this, or a longer key, is built an entry at a time. */
const MAX_LAYOUT_ENTRIES = 32;
const MAX_LAYOUT_KEY_CHARS = 64;
const LAYOUT_SLOTS = 256;

/** Keys and their values in turn. */
type Entries = Value[];

/** Builds the table that setting these keys in this order would, for a decoder. */
export class TableBuilder {
  readonly #layouts: Layouts;
  readonly #entries: Entries;
  #length = 0;
  /** Tells most sequences of keys apart. */
  #signature = 0;
  /** There once the entries have outgrown a layout. */
  #table: Table | undefined = undefined;

  constructor(layouts: Layouts, expectedCount = 4) {
    this.#layouts = layouts;
    this.#entries = allocateSlots(Math.max(1, Math.min(expectedCount, MAX_LAYOUT_ENTRIES)) * 2);
  }

  set(key: Value, value: Value): void {
    const entries = this.#entries;
    const summary = this.#table || this.#length === MAX_LAYOUT_ENTRIES * 2 ? undefined : summarize(key);
    if (summary === undefined) {
      this.#table ??= tableOf(entries, this.#length);
      this.#table.set(key, value);
    } else {
      this.#signature = (Math.imul(this.#signature, 31) + summary * 2 + (value === undefined ? 0 : 1)) | 0;
      entries[this.#length++] = key;
      entries[this.#length++] = value;
    }
  }

  finish(): Table {
    return this.#table ?? this.#layouts.build(this.#entries, this.#length, this.#signature);
  }
}

/** A number that stands for a key, if a layout can have that key. */
function summarize(key: Value): number | undefined {
  if (typeof key === 'number') return (key & 0xffff) === key && key > 0 ? key : undefined;
  if (typeof key !== 'string' || key.length === 0 || key.length > MAX_LAYOUT_KEY_CHARS) return undefined;
  return key.length + key.charCodeAt(0) * 64 + key.charCodeAt(key.length - 1) * 4099;
}

function tableOf(entries: Entries, length: number): Table {
  const table = new Table();
  for (let at = 0; at < length; at += 2) table.set(entries[at], entries[at + 1]);
  return table;
}

/** Where one sequence of keys ends up. That depends also on which of their values are nil. */
class Layout {
  /** In place of each value other than nil, these have its index in the entries. */
  readonly #entries: Entries;
  readonly #model: Table;

  constructor(entries: Entries) {
    // Interned keys compare fast with a script's names, and do not keep the text that they were cut from alive.
    this.#entries = entries.map((item, at) => {
      if (at % 2 === 0) return typeof item === 'string' ? intern(item) : item;
      return item === undefined ? undefined : at;
    });
    this.#model = tableOf(this.#entries, entries.length);
  }

  fits(entries: Entries, length: number): boolean {
    const mine = this.#entries;
    if (mine.length !== length) return false;
    for (let at = 0; at < mine.length; at += 2) {
      if (mine[at] !== entries[at] || (mine[at + 1] === undefined) !== (entries[at + 1] === undefined)) return false;
    }
    return true;
  }

  fill(entries: Entries): Table {
    const table = this.#model.clone();
    replaceIndexes(table.array, 0, 1, entries);
    replaceIndexes(table.nodes, VALUE, NODE_SLOTS, entries);
    return table;
  }
}

function replaceIndexes(slots: Value[], start: number, step: number, entries: Entries): void {
  for (let at = start; at < slots.length; at += step) {
    const index = slots[at];
    if (index !== undefined) slots[at] = entries[index as number];
  }
}

/**
 * Scripts decode records with the same keys again and again. A table that grows a key at a time hashes each and
 * moves it at every doubling, so one whose keys have been seen before is copied from a model instead.
 */
export class Layouts {
  readonly #signatures = new Int32Array(LAYOUT_SLOTS);
  readonly #layouts = new Array<Layout | undefined>(LAYOUT_SLOTS).fill(undefined);

  build(entries: Entries, length: number, signature: number): Table {
    const slot = (Math.imul(signature, 0x9e3779b1) >>> 16) % LAYOUT_SLOTS;
    const layout = this.#layouts[slot];
    if (layout?.fits(entries, length)) return layout.fill(entries);
    // A model costs more than a table, so it is made only for keys that come a second time, and then not again.
    const isRepeated = this.#signatures[slot] === signature;
    if (isRepeated) this.#layouts[slot] = new Layout(entries.slice(0, length));
    if (this.#signatures[slot] !== ~signature) this.#signatures[slot] = isRepeated ? ~signature : signature;
    return tableOf(entries, length);
  }
}
