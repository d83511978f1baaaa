import { UNITS } from '../../../commands/geo/notation.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { blobBytes, isFiniteBlob } from '../../vectors/blobs.ts';
import { parseNumber } from '../aggregate/value.ts';
import { shown } from '../arg-reader.ts';
import { isOnEarth } from '../index/point.ts';
import type { Field } from '../schema/definition.ts';
import { MAX_EF } from '../schema/grammar.ts';
import { withoutEscapes } from '../text/folding.ts';
import type { Scanner } from './scanner.ts';
import type { Attributes, Bound, Circle, Spelling, VectorQuery } from './tree.ts';

// The parts of a query that hold no other query.

const VECTOR_ERROR = 'Error parsing vector similarity query';

/** A word, with the stars or percent signs around it, or a pattern in `w'...'`. */
export function readSpelling(scanner: Scanner): Spelling {
  if (scanner.dialect > 1 && scanner.text.startsWith("w'", scanner.at)) {
    scanner.at++;
    const pattern = scanner.quoted();
    return { form: 'wildcard', text: /^\$\w+$/.test(pattern) ? scanner.parameterNamed(pattern.slice(1)) : pattern };
  }
  let distance = 0;
  while (distance < 3 && scanner.takeAdjacent('%')) distance++;
  if (distance > 0) {
    const text = scanner.word();
    scanner.expect('%'.repeat(distance));
    return { form: 'fuzzy', text, distance };
  }
  const isOpenBefore = scanner.takeAdjacent('*');
  const text = scanner.word();
  if (scanner.takeAdjacent('*')) return { form: isOpenBefore ? 'infix' : 'prefix', text };
  return { form: isOpenBefore ? 'suffix' : 'word', text };
}

/** What follows the brace in `@field:{a | b}`. */
export function readTags(scanner: Scanner, countNode: () => void): Spelling[] {
  const spellings: Spelling[] = [];
  do {
    countNode();
    spellings.push(readTag(scanner, countNode));
    scanner.peek();
  } while (scanner.take('|'));
  scanner.expect('}');
  return spellings;
}

function readTag(scanner: Scanner, countNode: () => void): Spelling {
  const next = scanner.peek();
  if (next === '"' || next === "'") {
    const text = withoutEscapes(scanner.quoted());
    return { form: scanner.takeAdjacent('*') ? 'prefix' : 'exact', text };
  }
  if (next === '%') throw scanner.error();
  const first = readSpelling(scanner);
  let { text } = first;
  for (; first.form === 'word' && scanner.peek() && scanner.isWordAt(); countNode()) text += ` ${scanner.word()}`;
  return { ...first, text };
}

export function readBound(scanner: Scanner): Bound {
  const isExclusive = scanner.take('(');
  scanner.skipSpaces();
  const start = scanner.at;
  // A parameter may bring its own parenthesis.
  const fromParameter = scanner.text[start] === '$' ? boundOf(scanner.value()) : undefined;
  if (fromParameter) return { ...fromParameter, isExclusive: isExclusive || fromParameter.isExclusive };
  scanner.at = start;
  return { isExclusive, value: scanner.number() };
}

export function boundOf(text: string): Bound | undefined {
  const isExclusive = text.startsWith('(');
  const value = parseNumber(text.slice(Number(isExclusive)));
  return value === undefined ? undefined : { value, isExclusive };
}

export function circleOf(longitude: number, latitude: number, radius: number, unitName: string): Circle {
  const [centre, unit] = [{ longitude, latitude }, unitName.toLowerCase()];
  const unitMeters = UNITS.find(({ name }) => name === unit)?.meters;
  if (!unitMeters) throw new CommandError('Invalid GeoFilter unit');
  if (!isOnEarth(centre)) throw new CommandError('Invalid GeoFilter lat/lon');
  if (!(radius > 0)) throw new CommandError('Invalid GeoFilter radius');
  return { centre, radius, unit, unitMeters };
}

/** The parameter that holds a query's vector. */
export function readVector(scanner: Scanner, field: Field): VectorQuery {
  const { name, value } = scanner.parameter();
  const blob = Slice.of(value);
  const expectedBytes = field.vector && blobBytes(field.vector);
  if (!field.vector || blob.length !== expectedBytes)
    throw new CommandError(
      `${VECTOR_ERROR}: query vector blob size (${blob.length}) does not match index's expected size (${expectedBytes}).`,
    );
  if (!isFiniteBlob(blob, field.vector)) throw new CommandError(`${VECTOR_ERROR}: the vector's numbers must be finite`);
  return { field, blob, parameter: name };
}

export function readRadius(scanner: Scanner): number {
  const radius = scanner.number();
  if (radius < 0) throw new CommandError(`${VECTOR_ERROR}: negative radius (${radius}) given in a range query`);
  return radius;
}

/** What follows the brace in `=> { $name: value; ... }`. */
export function readAttributes(scanner: Scanner, target: Attributes): void {
  while (!scanner.take('}')) {
    scanner.expect('$');
    const name = scanner.name();
    scanner.expect(':');
    setAttribute(target, name, scanner.value());
    scanner.take(';');
  }
}

export function setAttribute(target: Attributes, name: string, value: string): void {
  const invalid = (): never => {
    throw new CommandError(`Invalid value (${shown(value)}) for \`${shown(name)}\``);
  };
  const number = (min: number, max = Number.MAX_VALUE): number => {
    const parsed = parseNumber(value);
    return parsed !== undefined && parsed >= min && parsed <= max ? parsed : invalid();
  };
  const boolean = (): boolean => /^(true|1)$/i.test(value) || (!/^(false|0)$/i.test(value) && invalid());
  const key = name.toLowerCase();
  if (key === 'weight') target.weight = number(0);
  else if (key === 'slop') target.slop = number(-1);
  else if (key === 'inorder') target.isInOrder = boolean();
  else if (key === 'phonetic') target.isPhonetic = boolean();
  else if (key === 'yield_distance_as') target.distanceName = value;
  else if (key === 'ef_runtime') target.efRuntime = Math.floor(number(1, MAX_EF));
  else if (key === 'epsilon') target.epsilon = number(Number.MIN_VALUE);
  // These three tell Redis how to go about a search. Its results are meant to be the same, and here the planner decides.
  else if (key === 'batch_size') number(1);
  else if (key === 'shard_k_ratio') number(Number.MIN_VALUE, 1);
  else if (key !== 'hybrid_policy') throw new CommandError(`Invalid attribute ${shown(name)}`);
  else if (!/^(batches|adhoc_bf)$/i.test(value)) invalid();
}
