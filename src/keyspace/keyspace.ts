import type { Walk } from '../structures/arena/evacuation.ts';
import type { ValueStore } from '../values/value-store.ts';
import type { AuxiliaryRecord } from './auxiliary-record.ts';
import { Database } from './database.ts';
import { type DataTime, Gate } from './gate.ts';
import { KeyTable, type Slotting } from './key-table.ts';

/** All databases of a server. */
export class Keyspace {
  readonly gate: Gate;
  readonly databases: readonly Database[];
  /** What features save beside the keys. */
  readonly auxiliaryRecords: AuxiliaryRecord[] = [];
  /** Each relocates what a feature has in the arena beside the keys. */
  readonly compactions: (() => Walk)[] = [];
  readonly #slotting: Slotting | undefined;

  constructor(store: ValueStore, time: DataTime, databaseCount: number, slotting?: Slotting) {
    this.gate = new Gate(store, time);
    this.#slotting = slotting;
    this.databases = Array.from(
      { length: databaseCount },
      (_, index) => new Database(index, this.newTable(), this.gate),
    );
  }

  /** Empties databases at once, or gives each the table at its number. Their memory comes back in slices. */
  flush(databases: readonly Database[] = this.databases, isLazy = true, tables?: readonly KeyTable[]): void {
    for (const db of databases) {
      const old = db.keys;
      db.keys = tables?.[db.index] ?? this.newTable();
      this.gate.dirty += old.size + db.keys.size;
      this.gate.reclaimer.reclaimTable(old, isLazy);
      this.gate.databaseReplaced.emit(db.index);
    }
    this.gate.flushed.emit(databases.map(({ index }) => index));
    if (tables) this.#applyAuxiliaryRecords();
  }

  /** Reports that a file has been loaded into the databases' own tables. */
  announceLoad(): void {
    for (const { index } of this.databases) this.gate.databaseReplaced.emit(index);
    this.#applyAuxiliaryRecords();
  }

  /** Exchanges the contents of two databases. Clients stay with their number. */
  swap(a: Database, b: Database): void {
    this.gate.dirty++;
    if (a === b) return;
    [a.keys, b.keys] = [b.keys, a.keys];
    this.gate.databaseReplaced.emit(a.index);
    this.gate.databaseReplaced.emit(b.index);
  }

  /** One that belongs to no database yet. */
  newTable(): KeyTable {
    return new KeyTable(this.gate.store.arena, this.#slotting);
  }

  #applyAuxiliaryRecords(): void {
    for (const apply of this.databases[0].keys.afterLoad.splice(0)) apply();
  }
}
