import { OperationFault } from './errors.ts';
import {
  addNode,
  findNode,
  findStringNode,
  HASH,
  hashOf,
  hashString,
  isHomeVacant,
  NODE_SLOTS,
  NOT_FOUND,
  type Nodes,
  VALUE,
} from './hash-part.ts';
import { allocateSlots, ceilPowerOfTwo, chooseSizes, NO_SLOTS } from './table-sizing.ts';
import { LuaObject, type Value } from './values.ts';

const MAX_INT = 2 ** 31 - 1;

/** V8 keeps one copy of each property name, and compares two of those by address alone. */
export function intern(text: string): string {
  const holder: Record<string, true> = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0];
}

/** A string key that is hashed once, for a name in a script or one that the host looks up often. */
export class Field {
  readonly name: string;
  readonly hash: number;

  constructor(name: string) {
    this.name = name;
    this.hash = hashString(name);
  }
}

/** A Lua table. Its methods are raw: they ignore the metatable. */
export class Table extends LuaObject {
  /** The values of the keys 1 to `array.length`, nil included. */
  array: Value[];
  nodes: Nodes;
  metatable: Table | undefined = undefined;
  /** Every node from this offset on has been used. */
  private usedFrom: number;

  /** The table takes `array` for its own. */
  constructor(array: Value[] = NO_SLOTS, hashSize = 0) {
    super();
    this.array = array;
    this.nodes = hashSize === 0 ? NO_SLOTS : allocateSlots(ceilPowerOfTwo(hashSize) * NODE_SLOTS);
    this.usedFrom = this.nodes.length;
  }

  static of(fields: Record<string, Value>): Table {
    return new Table().assign(fields);
  }

  get typeName(): string {
    return 'table';
  }

  assign(fields: Record<string, Value>): this {
    for (const [name, value] of Object.entries(fields)) this.set(name, value);
    return this;
  }

  /** A table with the same entries in the same places, and no metatable. */
  clone(): Table {
    const table = new Table(this.array.length === 0 ? NO_SLOTS : this.array.slice());
    table.nodes = this.nodes.length === 0 ? NO_SLOTS : this.nodes.slice();
    table.usedFrom = this.usedFrom;
    return table;
  }

  get(key: Value): Value {
    if (typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length) return this.array[key - 1];
    if (key === undefined || this.nodes.length === 0) return undefined;
    const at = findNode(this.nodes, key, hashOf(key));
    return at === NOT_FOUND ? undefined : this.nodes[at + VALUE];
  }

  getField(field: Field): Value {
    const at = findStringNode(this.nodes, field.name, field.hash);
    return at === NOT_FOUND ? undefined : this.nodes[at + VALUE];
  }

  set(key: Value, value: Value): void {
    this.requireWritable();
    if (typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length) {
      this.array[key - 1] = value;
      return;
    }
    requireValidKey(key);
    const hash = hashOf(key);
    const at = findNode(this.nodes, key, hash);
    if (at === NOT_FOUND) this.add(key, hash, value);
    else this.nodes[at + VALUE] = value;
  }

  setField(field: Field, value: Value): void {
    this.requireWritable();
    this.replaceField(field, value);
  }

  /** Sets a field even of a read-only table, as only the host may. */
  replaceField(field: Field, value: Value): void {
    const at = findStringNode(this.nodes, field.name, field.hash);
    if (at === NOT_FOUND) this.add(field.name, field.hash, value);
    else this.nodes[at + VALUE] = value;
  }

  requireWritable(): void {
    if (this.readOnly) throw new OperationFault('Attempt to modify a readonly table');
  }

  /** Makes this table read-only, and everything that can be reached from it. */
  freeze(): void {
    if (this.readOnly) return;
    this.readOnly = true;
    for (const value of [...this.array, ...this.nodes, this.metatable]) {
      if (value instanceof Table) value.freeze();
      else if (typeof value === 'object') value.readOnly = true;
    }
  }

  /** The `#` operator. Of several borders it finds the one that PUC Lua does. */
  length(): number {
    const { array } = this;
    let present = 0;
    let absent = array.length;
    if (absent > 0 && array[absent - 1] === undefined) {
      while (absent - present > 1) {
        const middle = (present + absent) >>> 1;
        if (array[middle - 1] === undefined) absent = middle;
        else present = middle;
      }
      return present;
    }
    return this.nodes.length === 0 ? absent : this.borderPastArray();
  }

  /**
   * The position of the entry after `key`, or NOT_FOUND at the end. Positions count through the array part and
   * on through the nodes. `hint` is where the caller last saw the key, which saves looking for it.
   */
  positionAfter(key: Value, hint = NOT_FOUND): number {
    if (key === undefined) return this.advance(NOT_FOUND);
    return this.advance(hint !== NOT_FOUND && this.keyAt(hint) === key ? hint : this.positionOf(key));
  }

  /** The position of the next entry, starting from NOT_FOUND and ending with it. */
  advance(position: number): number {
    const { array, nodes } = this;
    let next = position + 1;
    for (; next < array.length; next++) if (array[next] !== undefined) return next;
    for (let at = (next - array.length) * NODE_SLOTS; at < nodes.length; at += NODE_SLOTS, next++) {
      if (nodes[at + VALUE] !== undefined) return next;
    }
    return NOT_FOUND;
  }

  countEntries(): number {
    let count = 0;
    for (let at = this.advance(NOT_FOUND); at !== NOT_FOUND; at = this.advance(at)) count++;
    return count;
  }

  keyAt(position: number): Value {
    const node = position - this.array.length;
    return node < 0 ? position + 1 : this.nodes[node * NODE_SLOTS];
  }

  valueAt(position: number): Value {
    const node = position - this.array.length;
    return node < 0 ? this.array[position] : this.nodes[node * NODE_SLOTS + VALUE];
  }

  resize(arraySize: number, hashSize: number): void {
    const { array, nodes } = this;
    const resized = arraySize === array.length ? array : allocateSlots(arraySize);
    this.nodes = allocateSlots(ceilPowerOfTwo(hashSize) * NODE_SLOTS);
    this.usedFrom = this.nodes.length;
    this.array = resized;
    if (resized !== array) {
      const kept = Math.min(arraySize, array.length);
      for (let i = 0; i < kept; i++) resized[i] = array[i];
      for (let i = kept; i < array.length; i++) if (array[i] !== undefined) this.set(i + 1, array[i]);
    }
    for (let at = nodes.length - NODE_SLOTS; at >= 0; at -= NODE_SLOTS) {
      const key = nodes[at];
      const value = nodes[at + VALUE];
      if (value === undefined) continue;
      if (typeof key === 'number') this.set(key, value);
      else this.add(key, nodes[at + HASH] as number, value);
    }
  }

  private add(key: Value, hash: number, value: Value): void {
    const { nodes, array } = this;
    if (isHomeVacant(nodes, key, hash)) return addNode(nodes, key, hash, value, NOT_FOUND);
    while (this.usedFrom > 0) {
      this.usedFrom -= NODE_SLOTS;
      if (nodes[this.usedFrom] === undefined) return addNode(nodes, key, hash, value, this.usedFrom);
    }
    if (nodes.length === 0 && key === array.length + 1 && !array.includes(undefined)) {
      this.resize(ceilPowerOfTwo(key), 0);
    } else {
      const { arraySize, hashSize } = chooseSizes(array, nodes, key);
      this.resize(arraySize, hashSize);
    }
    if (typeof key === 'number') this.set(key, value);
    else this.add(key, hash, value);
  }

  private positionOf(key: NonNullable<Value>): number {
    if (typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length) return key - 1;
    const at = findNode(this.nodes, key, hashOf(key));
    if (at === NOT_FOUND) throw new OperationFault("invalid key to 'next'");
    return this.array.length + at / NODE_SLOTS;
  }

  private borderPastArray(): number {
    let present = this.array.length;
    let absent = present + 1;
    while (this.get(absent) !== undefined) {
      present = absent;
      absent *= 2;
      if (absent <= MAX_INT) continue;
      for (present = 0; this.get(present + 1) !== undefined; ) present++;
      return present;
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }
}

export function requireValidKey(key: Value): asserts key is NonNullable<Value> {
  if (key === undefined) throw new OperationFault('table index is nil');
  if (Number.isNaN(key)) throw new OperationFault('table index is NaN');
}
