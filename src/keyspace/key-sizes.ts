import type { Cell } from '../values/cell.ts';
import { quickLength } from '../values/quick-length.ts';
import { TypeId } from '../values/value-type.ts';
import type { KeyTable } from './key-table.ts';
import type { OpenValues } from './open-values.ts';

/** A histogram has a bin for 0, and one for each power of two up to the arena's size. */
export const BIN_COUNT = 37;
/** Strings, lists, sets, sorted sets and hashes have histograms. Their type IDs come first. */
const HISTOGRAM_TYPES = TypeId.hash + 1;
/** Where the keys of other types are counted, which saves a test on every write. */
const SPARE_BIN = HISTOGRAM_TYPES * BIN_COUNT;
const MEMORY_SAMPLES = 5;

/** How many of a table's keys there are of each type and size, at `typeId * BIN_COUNT + bin`. */
export class SizeCounts {
  readonly byLength = emptyHistograms();
  /** These two are made on first use, and kept only while memory is tracked. */
  byMemory: number[] | undefined = undefined;
  slotBytes: Float64Array | undefined = undefined;
}

function emptyHistograms(): number[] {
  return new Array(SPARE_BIN + 1).fill(0);
}

function binOf(size: number): number {
  return size < 2 ** 32 ? 32 - Math.clz32(size) : 32 + binOf(size / 2 ** 32);
}

/** Where a key is counted in `byLength`. No length reaches 2^32. */
function lengthBinOf(cell: Cell): number {
  const { typeId } = cell;
  if (typeId >= HISTOGRAM_TYPES) return SPARE_BIN;
  const length = quickLength(cell) ?? cell.value.length;
  return typeId * BIN_COUNT + 32 - Math.clz32(length);
}

function memoryOf(cell: Cell): number {
  return cell.arena.sizeOf(cell.entry) + Math.round(cell.value.memoryBytes(MEMORY_SAMPLES));
}

/**
 * Keeps each table's `SizeCounts` current, so that INFO never walks the keys. An entry has no room for the bin that
 * it is counted in, so its cell notes that before a write.
 */
export class KeySizes {
  /** It can only be switched on while there are no keys. */
  tracksMemory = false;
  readonly #openValues: OpenValues;

  constructor(openValues: OpenValues) {
    this.#openValues = openValues;
  }

  /** Call before a key changes or is removed. */
  note(cell: Cell): void {
    cell.lengthBin = lengthBinOf(cell);
    if (this.tracksMemory) cell.countedBytes = memoryOf(cell);
  }

  add(table: KeyTable, cell: Cell): void {
    this.note(cell);
    this.#count(table, cell, 1);
  }

  remove(table: KeyTable, cell: Cell): void {
    this.#count(table, cell, -1);
  }

  /** Call after a key has changed. */
  update(table: KeyTable, cell: Cell): void {
    if (lengthBinOf(cell) !== cell.lengthBin || this.tracksMemory) this.#recount(table, cell);
  }

  /** For a write that was interrupted before it could report what it had changed. */
  updateWritten(table: KeyTable): void {
    for (const cell of this.#openValues.written)
      if (table.holds(cell.entry, cell.keyHash, table.slotOf(cell.entry))) this.update(table, cell);
  }

  #recount(table: KeyTable, cell: Cell): void {
    this.remove(table, cell);
    this.add(table, cell);
    this.#openValues.shareSizes(cell);
  }

  #count(table: KeyTable, cell: Cell, change: 1 | -1): void {
    table.sizes.byLength[cell.lengthBin] += change;
    if (this.tracksMemory) countMemory(table, cell, change);
  }
}

function countMemory(table: KeyTable, { typeId, entry, countedBytes }: Cell, change: 1 | -1): void {
  const { sizes, slotting } = table;
  sizes.byMemory ??= emptyHistograms();
  sizes.byMemory[typeId < HISTOGRAM_TYPES ? typeId * BIN_COUNT + binOf(countedBytes) : SPARE_BIN] += change;
  if (!slotting) return;
  sizes.slotBytes ??= new Float64Array(slotting.slotCount);
  sizes.slotBytes[table.slotOf(entry)] += change * countedBytes;
}
