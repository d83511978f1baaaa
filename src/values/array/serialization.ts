import { RdbType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import type { RdbOutput } from '../../codec/output.ts';
import { demand } from '../../codec/rdb-error.ts';
import { type Steps, step } from '../../codec/steps.ts';
import { formatDouble } from '../../protocol/double-text.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { addDelta, type Uint64 } from '../../protocol/uint64.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { MAX_INDEX } from '../../structures/sparse-array/index-range.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import type { ArrayValue } from './array-value.ts';

// In an RDB:  | count | 0, or 1 and the index before the cursor | index | tag | element | index | tag | ...

/** How an element is written. Redis has a tag for each way in which it holds one in memory. */
const Tag = { string: 0, integer: 1, double: 2, shortString: 3 } as const;
const MAX_SHORT_BYTES = 7;

type Elements = Iterable<[index: Uint64, element: Slice]>;

export const rdb: RdbForm<ArrayValue> = {
  typeOf: () => RdbType.array,
  newestTypeIn: () => RdbType.array,
  save(array, out, freezer) {
    const { cursor } = array;
    out.length(array.length);
    out.length(cursor === 0 ? 0 : 1);
    if (cursor !== 0) out.length(addDelta(cursor, -1));
    return saveElements(array.frozen(freezer), out);
  },
  loaders: { [RdbType.array]: load },
};

export const rewrite: Writer<ArrayValue, KeyCommands> = (array, out, freezer) =>
  rewriteElements(array.frozen(freezer), array.cursor, out);

function* rewriteElements(elements: Elements, cursor: Uint64, out: KeyCommands): Walk {
  for (const [index, element] of elements) yield out.batch('ARMSET', index, element);
  out.flush();
  if (cursor !== 0) out.command(['ARSEEK', out.key, cursor]);
}

function* saveElements(elements: Elements, out: RdbOutput): Walk {
  for (const [index, element] of elements) {
    const integer = parseInt64(element);
    out.length(index);
    if (typeof integer === 'number') {
      out.length(Tag.integer);
      out.int64(integer);
    } else {
      out.length(element.length > MAX_SHORT_BYTES ? Tag.string : Tag.shortString);
      out.string(element);
    }
    yield;
  }
}

function* load(array: ArrayValue, input: RdbInput): Steps {
  const count = yield* step(() => input.length());
  yield () => {
    const hasCursor = input.length();
    demand(hasCursor <= 1, 'invalid array cursor');
    if (hasCursor === 1) array.cursor = addDelta(readIndex(input), 1);
  };
  const number = new Slice();
  const loadElement = (): void => {
    const index = readIndex(input);
    demand(array.set(index, readElement(input, number)), 'duplicate array index');
  };
  for (let left = count; left > 0; left--) yield loadElement;
}

function readIndex(input: RdbInput): Uint64 {
  const index = input.unsigned();
  demand(index <= MAX_INDEX, 'invalid array index');
  return index;
}

function readElement(input: RdbInput, number: Slice): Slice {
  const tag = input.length();
  if (tag === Tag.string || tag === Tag.shortString) return input.string();
  if (tag === Tag.integer) return number.pointAtInteger(input.int64());
  demand(tag === Tag.double, 'unknown kind of array element');
  const double = input.double();
  demand(Number.isFinite(double), 'invalid number in an array');
  // Redis keeps a text as a double only if it has a decimal point, and prints back the same.
  const text = formatDouble(double);
  return Slice.of(/[.e]/.test(text) ? text : `${text}.0`);
}
