import { LibraryFault } from '../errors.ts';
import { formatNumber } from '../number-text.ts';
import type { LuaState } from '../runtime/state.ts';
import { Table } from '../table.ts';
import { NullPointer, typeName, type Value } from '../values.ts';
import { MAX_NATIVE_VALUES } from './arguments.ts';
import { ARRAY_MARK, type JsonSettings } from './json-settings.ts';
import { measureArray, type OpenTable, Serializer } from './serialize.ts';

const SPECIAL = /[^ !#-.0-[\]-~\x80-\xff]/g;

function escapeChar(char: string): string {
  if (char === '/') return '\\/';
  return char === '\x7f' ? '\\u007f' : JSON.stringify(char).slice(1, -1);
}

function refuse(value: Value, reason: string): LibraryFault {
  return new LibraryFault(`Cannot serialise ${typeName(value)}: ${reason}`);
}

export class JsonEncoder extends Serializer {
  readonly #settings: JsonSettings;

  constructor(state: LuaState, settings: JsonSettings) {
    super(state);
    this.#settings = settings;
  }

  protected write(value: Value, parent: OpenTable | undefined): void {
    const { out } = this;
    if (parent) {
      const inMap = parent.length === undefined;
      const isKey = inMap && parent.written % 2 === 0;
      if (parent.written > 0) out.add(inMap && !isKey ? ':' : ',');
      if (isKey && typeof value === 'number') return out.add(`"${this.#number(value)}"`);
      if (isKey && typeof value !== 'string') throw refuse(value, 'table key must be a number or string');
    }
    if (typeof value === 'string') this.#string(value);
    else if (typeof value === 'number') out.add(this.#number(value));
    else if (typeof value === 'boolean') out.add(String(value));
    else if (value instanceof Table) this.#table(value);
    else if (value === undefined || value instanceof NullPointer) out.add('null');
    else throw refuse(value, 'type not supported');
  }

  protected close({ length }: OpenTable): void {
    this.out.add(length === undefined ? '}' : ']');
  }

  #string(text: string): void {
    this.out.add('"');
    if (text.search(SPECIAL) < 0) this.out.add(text);
    else this.out.addEscaped(text, SPECIAL, escapeChar);
    this.out.add('"');
  }

  #number(value: number): string {
    const { encodesInvalid, precision } = this.#settings;
    if (Number.isFinite(value) || encodesInvalid === true) return formatNumber(value, precision);
    if (!encodesInvalid) throw refuse(value, 'must not be NaN or Inf');
    return 'null';
  }

  #table(table: Table): void {
    const { encodeMaxDepth, sparseRatio, sparseSafe, convertsSparse } = this.#settings;
    if (this.depth >= Math.min(encodeMaxDepth, MAX_NATIVE_VALUES)) {
      throw new LibraryFault(`Cannot serialise, excessive nesting (${this.depth + 1})`);
    }
    const measure = measureArray(this.state, table);
    const { highest = 0, count = 0 } = measure ?? {};
    const sparse = sparseRatio > 0 && highest > count * sparseRatio && highest > sparseSafe;
    if (sparse && !convertsSparse) throw refuse(table, 'excessively sparse array');
    const isArray = (highest > 0 || (measure !== undefined && Boolean(table.metatable?.get(ARRAY_MARK)))) && !sparse;
    this.out.add(isArray ? '[' : '{');
    this.open(table, isArray ? highest : undefined);
  }
}
