import type { Database } from '../../keyspace/database.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { parsePlainDecimal } from '../../protocol/double.ts';
import { scanFloat } from '../../protocol/float-syntax.ts';
import { Slice } from '../../protocol/slice.ts';
import { type Comparison, sortRows } from '../sort-rows.ts';
import { Column } from './column.ts';
import type { SortOptions } from './options.ts';
import type { Pattern } from './pattern.ts';

const NOT_A_DOUBLE = new CommandError("ERR One or more scores can't be converted into double");
const NOTHING = new Slice();
/** The fewest rows that are worth sorting at a time while looking for the first few. */
const MIN_BATCH_ROWS = 64;

/** Weighs each element once, and returns the ascending order. */
export function comparisonOf(db: Database, elements: Column, { by, isAlphabetic }: SortOptions): Comparison {
  if (!isAlphabetic) return byScores(db, elements, by);
  return by ? byStrings(db, elements, by) : elements.compare;
}

/** The first `count` of `rowCount` rows, in order. Equal rows keep theirs. It takes O(rowCount * log count). */
export function firstRows(rowCount: number, count: number, compare: Comparison): Uint32Array {
  const rows = new Uint32Array(Math.min(rowCount, count + Math.max(count, MIN_BATCH_ROWS)));
  let filled = 0;
  let hasCut = false;
  for (let row = 0; row < rowCount && count > 0; row++) {
    if (filled === rows.length) {
      sortRows(rows, compare);
      filled = count;
      hasCut = true;
    }
    if (!hasCut || compare(row, rows[count - 1]) < 0) rows[filled++] = row;
  }
  return sortRows(rows.subarray(0, filled), compare).subarray(0, count);
}

function byScores(db: Database, elements: Column, by: Pattern | undefined): Comparison {
  const scores = new Float64Array(elements.length);
  for (let row = 0; row < scores.length; row++)
    scores[row] = scoreOf(by ? (by.lookUp(db, elements.at(row)) ?? NOTHING) : elements.at(row));
  if (scores.some(Number.isNaN)) throw NOT_A_DOUBLE;
  return (a, b) => {
    if (scores[a] === scores[b]) return elements.compare(a, b);
    return scores[a] < scores[b] ? -1 : 1;
  };
}

/** A missing weight comes before any string. */
function byStrings(db: Database, elements: Column, by: Pattern): Comparison {
  const weights = new Column(elements.length);
  const exists = new Uint8Array(elements.length);
  for (let row = 0; row < exists.length; row++) {
    const weight = by.lookUp(db, elements.at(row));
    weights.add(weight ?? NOTHING);
    exists[row] = weight ? 1 : 0;
  }
  return (a, b) => exists[a] - exists[b] || weights.compare(a, b);
}

/** NaN for what is no decimal number. A weight ends at a zero byte, and may be empty or out of a double's range. */
function scoreOf(weight: Slice): number {
  const plain = parsePlainDecimal(weight);
  if (!Number.isNaN(plain)) return plain;
  let end = 0;
  while (end < weight.length && weight.byteAt(end) !== 0) end++;
  if (end === 0) return 0;
  const text = new Slice(weight.block, weight.start, weight.start + end);
  const syntax = scanFloat(text);
  if (!syntax || syntax.kind === 'hex') return Number.NaN;
  if (syntax.kind === 'infinity') return syntax.negative ? -Infinity : Infinity;
  return Number(text.toString());
}
