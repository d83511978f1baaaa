import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import type { Database } from '../../../keyspace/database.ts';
import { parseDouble } from '../../../protocol/double.ts';
import { Slice } from '../../../protocol/slice.ts';
import { NULL } from '../../../structures/arena/pointer.ts';
import { Cell } from '../../../values/cell.ts';
import { type Hash, HashType } from '../../../values/hash/hash.ts';
import type { ReadOnly } from '../../../values/read-only.ts';
import type { ValueStore } from '../../../values/value-store.ts';
import { type Json, type JsonNode, JsonType, STOP } from '../../json/api.ts';
import type { Value } from '../aggregate/value.ts';
import type { KeyType, Location } from '../schema/definition.ts';
import type { Candidate } from '../schema/schema.ts';

/** As the present time, it has every TTL lie ahead. */
export const BEFORE_ALL_TTLS = -Infinity;

/** Is told of all that is about to be copied out of a key, and may throw to refuse it. */
export type Allowance = Pick<HeapBudget, 'borrow'>;

/** Reads a hash or a JSON document as it is at some time. Reading deletes nothing, and counts as no use of the key. */
export class StoredKey implements Candidate {
  key = new Slice();
  /** One of these is set while a key is open. */
  hash: ReadOnly<Hash> | undefined = undefined;
  json: ReadOnly<Json> | undefined = undefined;
  /** The next time at which the key or one of its fields expires, or Infinity. */
  dueAtMs = Infinity;
  /** That of whoever has opened the key. */
  allowance!: Allowance;
  readonly #db: Database;
  readonly #cell: Cell;
  #nowMs = BEFORE_ALL_TTLS;
  #hidesFields = false;

  constructor(db: Database, store: ValueStore) {
    this.#db = db;
    this.#cell = new Cell(store);
  }

  /** Returns whether the key exists with this type. */
  open(key: Slice, keyType: KeyType, nowMs: number, allowance: Allowance): boolean {
    const cell = this.#cell;
    const { keys } = this.#db;
    const entry = keys.find(key, cell.store.hasher.hash(key));
    if (entry === NULL) return false;
    cell.entry = entry;
    if (cell.typeId !== (keyType === 'HASH' ? HashType : JsonType).id) return false;
    this.key = key;
    this.allowance = allowance;
    this.#nowMs = nowMs;
    this.dueAtMs = Number(keys.ttls.get(entry) ?? Infinity);
    this.hash = keyType === 'HASH' ? cell.view(HashType) : undefined;
    this.json = keyType === 'JSON' ? cell.view(JsonType) : undefined;
    return this.dueAtMs >= nowMs && (!this.hash || this.#hasLiveField(this.hash));
  }

  /** A hash's field. */
  field(name: Slice): Slice | undefined {
    return this.#hidesFields && this.#isPast(this.hash?.expiryOf(name)) ? undefined : this.hash?.get(name);
  }

  forEachField(visit: (name: Slice, value: Slice) => void): void {
    this.hash?.forEach((name, value, expiresAtMs) => {
      if (!this.#isPast(expiresAtMs)) visit(name, value);
    });
  }

  /** Of a JSON path's matches this is the first, and a container is given as its text. */
  valueAt({ bytes, path }: Location, isNumeric: boolean): Value {
    const { json } = this;
    if (!json || !path) {
      const value = this.field(bytes);
      return value && ((isNumeric ? parseDouble(value) : undefined) ?? this.textOf(value));
    }
    let value: Value;
    json.select(path, (node) => {
      value = this.#valueOf(json, node);
      return STOP;
    });
    return value;
  }

  /** All matches of a JSON path as the text of an array, which is what dialect 3 returns. */
  matchesAt(location: Location): Value {
    const { json } = this;
    if (!json || !location.path) return this.valueAt(location, false);
    let text = '';
    json.select(location.path, (node) => {
      const match = json.textOf(node);
      // A long string lies outside the heap, where only the sum can tell how much there is.
      this.allowance.borrow(text.length + match.length);
      text += `${text === '' ? '[' : ','}${match}`;
    });
    return text === '' ? undefined : `${text}]`;
  }

  textOf(bytes: Slice): string {
    this.allowance.borrow(bytes.length);
    return bytes.toString();
  }

  #valueOf(json: ReadOnly<Json>, node: JsonNode): Value {
    if (node.isNumeric) return node.number();
    if (node.kind === 'boolean') return Number(node.isTrue);
    if (node.kind === 'null') return null;
    return this.textOf(node.kind === 'string' ? node.string() : json.textOf(node));
  }

  #isPast(expiresAtMs: number | undefined): boolean {
    return expiresAtMs !== undefined && expiresAtMs < this.#nowMs;
  }

  #hasLiveField(hash: ReadOnly<Hash>): boolean {
    this.#hidesFields = this.#isPast(hash.firstExpiryMs);
    if (!this.#hidesFields) {
      this.dueAtMs = Math.min(this.dueAtMs, hash.firstExpiryMs ?? Infinity);
      return true;
    }
    let hasLiveField = false;
    hash.forEach((_name, _value, expiresAtMs) => {
      if (this.#isPast(expiresAtMs)) return;
      hasLiveField = true;
      this.dueAtMs = Math.min(this.dueAtMs, expiresAtMs ?? Infinity);
    });
    return hasLiveField;
  }
}
