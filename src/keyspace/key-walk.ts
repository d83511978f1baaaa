import { Slice } from '../protocol/slice.ts';
import type { Pointer } from '../structures/arena/pointer.ts';
import * as keyEntry from '../structures/entries/key-entry.ts';
import { Cell } from '../values/cell.ts';
import type { ReadOnly } from '../values/read-only.ts';
import type { Value } from '../values/value.ts';
import type { Database } from './database.ts';
import type { Gate } from './gate.ts';

/** Where expired keys are hidden but kept, RANDOMKEY gives up on finding a live one after this many. */
const RANDOM_KEY_TRIES = 100;

/** It must not change the database, or keep what it is shown. */
type KeyVisitor = (key: Slice, value: ReadOnly<Value>) => void;

/** The ways to reach a database's keys without knowing their names. */
export class KeyWalk {
  readonly #db: Database;
  readonly #gate: Gate;

  constructor(db: Database, gate: Gate) {
    this.#db = db;
    this.#gate = gate;
  }

  /** Returns a function that visits one bucket, expired keys too, and gives the next cursor. A walk starts and ends at 0. */
  scanner(visit: KeyVisitor): (cursor: number) => number {
    const cell = new Cell(this.#gate.store);
    const key = new Slice();
    const visitEntry = (entry: Pointer): void => {
      cell.entry = entry;
      visit(keyEntry.key(cell.arena, entry, key), cell.value);
    };
    return (cursor) => this.#db.keys.scan(cursor, visitEntry);
  }

  /** Visits every key once, expired ones too. */
  forEach(visit: KeyVisitor): void {
    const scan = this.scanner(visit);
    for (let cursor = scan(0); cursor !== 0; ) cursor = scan(cursor);
  }

  randomKey(): Slice | undefined {
    const db = this.#db;
    const { arena, random } = this.#gate.store;
    for (let tries = 1; db.keys.size > 0; tries++) {
      const key = keyEntry.key(arena, db.keys.sample(random), new Slice());
      if (db.peek(key) || (tries >= RANDOM_KEY_TRIES && this.#gate.expiryMode === 'hide')) return key;
    }
    return undefined;
  }
}
