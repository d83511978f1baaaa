import { LibraryFault, OperationFault } from '../errors.ts';
import { toNumber, toText } from '../number-text.ts';
import { Field, Table } from '../table.ts';
import { first, isTruthy, type Results, type Suspended, typeName, type Value } from '../values.ts';
import { callBack } from './calls.ts';
import { EVENTS, metamethod, typeError } from './metatables.ts';
import type { Site } from './site.ts';
import type { LuaState } from './state.ts';

/** V8 joins strings lazily. A longer result is copied at once, so that its memory is taken when it is charged. */
const MAX_LAZY_BYTES = 1024;

type Operator = (a: Value, b: Value, site: Site) => Value | Suspended;

/** C's pow, where it differs from JavaScript's. */
export function pow(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  // V8 is a last digit off for some powers of ten, which scripts use to round.
  if (base === 10 && (exponent | 0) === exponent && (exponent < 0 || exponent > 15)) return Number(`1e${exponent}`);
  return base ** exponent;
}

/** Compiled code does arithmetic on numbers itself, and comes here for anything else. */
function arithmetic(event: Field, compute: (a: number, b: number) => number): Operator {
  return (a, b, site) => {
    const { state } = site;
    const x = coerce(state, a);
    const y = coerce(state, b);
    if (x !== undefined && y !== undefined) return compute(x, y);
    const handler = metamethod(state, a, event) ?? metamethod(state, b, event);
    if (handler !== undefined) return callBack<Value>(state, site, handler, [a, b], first);
    throw typeError(site, 'perform arithmetic on', x === undefined ? a : b, x === undefined ? 0 : 1);
  };
}

function coerce(state: LuaState, value: Value): number | undefined {
  if (typeof value === 'string') state.charge(value.length);
  return toNumber(value);
}

export const add = arithmetic(new Field('__add'), (a, b) => a + b);
export const subtract = arithmetic(new Field('__sub'), (a, b) => a - b);
export const multiply = arithmetic(new Field('__mul'), (a, b) => a * b);
export const divide = arithmetic(new Field('__div'), (a, b) => a / b);
export const modulo = arithmetic(new Field('__mod'), (a, b) => a - Math.floor(a / b) * b);
export const power = arithmetic(new Field('__pow'), pow);
export const negate = arithmetic(EVENTS.negate, (a) => -a);

export function concat(a: Value, b: Value, site: Site): Value | Suspended {
  const { state } = site;
  const left = toText(a);
  const right = toText(b);
  if (left !== undefined && right !== undefined) {
    if (left.length + right.length <= MAX_LAZY_BYTES) return left + right;
    state.site = site;
    state.chargeString(left.length + right.length);
    return [left, right].join('');
  }
  const handler = metamethod(state, a, EVENTS.concat) ?? metamethod(state, b, EVENTS.concat);
  if (handler !== undefined) return callBack<Value>(state, site, handler, [a, b], first);
  throw typeError(site, 'concatenate', left === undefined ? a : b, left === undefined ? 0 : 1);
}

export function length(value: Value, site: Site): Value | Suspended {
  if (value instanceof Table) return value.length();
  if (typeof value === 'string') return value.length;
  const handler = metamethod(site.state, value, EVENTS.length);
  if (handler === undefined) throw typeError(site, 'get length of', value, 0);
  return callBack<Value>(site.state, site, handler, [value, undefined], first);
}

export function holds(results: Results): boolean {
  return isTruthy(first(results));
}

function fails(results: Results): boolean {
  return !holds(results);
}

/** A comparison's metamethod counts only if both operands have the same one. */
function sharedHandler(state: LuaState, a: Value, b: Value, event: Field): Value {
  const handler = metamethod(state, a, event);
  if (handler === undefined || typeName(a) !== typeName(b)) return undefined;
  return handler === metamethod(state, b, event) ? handler : undefined;
}

export function equal(a: Value, b: Value, site: Site): boolean | Suspended {
  if (typeof a === 'string') site.state.charge(a.length);
  if (a === b || typeof a !== 'object') return a === b;
  const handler = sharedHandler(site.state, a, b, EVENTS.equal);
  return handler !== undefined && callBack(site.state, site, handler, [a, b], holds);
}

/** `a < b`, for an operation at a site or for a native function. */
export function less(state: LuaState, a: Value, b: Value, site?: Site): boolean | Suspended {
  if (typeof a === 'number' && typeof b === 'number') return a < b;
  if (typeof a === 'string' && typeof b === 'string') {
    state.charge(a.length);
    return a < b;
  }
  const handler = sharedHandler(state, a, b, EVENTS.less);
  if (handler === undefined) throw orderError(state, a, b, site);
  return callBack(state, site, handler, [a, b], holds);
}

export function lessOrEqual(state: LuaState, a: Value, b: Value, site: Site): boolean | Suspended {
  if (typeof a === 'string' && typeof b === 'string') return !less(state, b, a);
  const handler = sharedHandler(state, a, b, EVENTS.lessOrEqual);
  if (handler !== undefined) return callBack(state, site, handler, [a, b], holds);
  const opposite = sharedHandler(state, a, b, EVENTS.less);
  if (opposite === undefined) throw orderError(state, a, b, site);
  return callBack(state, site, opposite, [b, a], fails);
}

function orderError(state: LuaState, a: Value, b: Value, site: Site | undefined): OperationFault {
  if (site) state.site = site;
  const [left, right] = [typeName(a), typeName(b)];
  // PUC Lua tells types apart by their third letter, which takes a string and a thread for the same.
  const operands = left[2] === right[2] ? `two ${left} values` : `${left} with ${right}`;
  return new OperationFault(`attempt to compare ${operands}`);
}

const RANGE_PARTS = ['initial value', 'limit', 'step'];

/** The start, limit or step of a numeric `for`. */
export function rangePart(value: Value, part: number, site: Site): number {
  const number = coerce(site.state, value);
  if (number !== undefined) return number;
  site.state.site = site;
  throw new LibraryFault(`'for' ${RANGE_PARTS[part]} must be a number`);
}
