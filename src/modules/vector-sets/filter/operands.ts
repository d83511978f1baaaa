import { parseDouble } from '../../../protocol/double.ts';
import { Slice } from '../../../protocol/slice.ts';

/** What a filter computes with. A string has a character for each byte, and true and false are 1 and 0. */
export type Operand = number | string | null | List;

export interface List {
  has(item: Operand): boolean;
}

/** As in Redis, a longer string is never read as a number. */
const MAX_NUMBER_CHARS = 255;

/** Whatever does not spell a number is 0. */
export function toNumber(operand: Operand): number {
  if (typeof operand === 'number') return operand;
  if (typeof operand !== 'string' || operand.length > MAX_NUMBER_CHARS) return 0;
  return parseDouble(Slice.of(operand.trimStart())) ?? 0;
}

export function isTrue(operand: Operand): boolean {
  return operand !== 0 && operand !== '' && operand !== null;
}

export function areEqual(a: Operand, b: Operand): boolean {
  if (a === null || b === null || (typeof a === 'string' && typeof b === 'string')) return a === b;
  return toNumber(a) === toNumber(b);
}

/** An item of a list, or a part of a string. */
export function isIn(item: Operand, whole: Operand): boolean {
  if (typeof whole === 'string') return typeof item === 'string' && whole.includes(item);
  return typeof whole === 'object' && whole?.has(item) === true;
}

/** A list in a filter. It is asked about every candidate, and answers as `areEqual` would without a walk. */
export class LiteralList implements List {
  readonly #items = new Set<number | string>();
  /** What its strings are as numbers. */
  readonly #spelt = new Set<number>();

  add(item: number | string): void {
    this.#items.add(item);
    if (typeof item === 'string') this.#spelt.add(toNumber(item));
  }

  has(item: Operand): boolean {
    if (item === null) return false;
    if (typeof item === 'string' && this.#items.has(item)) return true;
    const number = toNumber(item);
    return this.#items.has(number) || (typeof item !== 'string' && this.#spelt.has(number));
  }
}
