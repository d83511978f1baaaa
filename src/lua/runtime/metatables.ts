import { LuaError, messagePrefix } from '../errors.ts';
import { Field, Table } from '../table.ts';
import { typeName, Userdata, type Value } from '../values.ts';
import type { Site } from './site.ts';
import type { LuaState } from './state.ts';

export const EVENTS = {
  index: new Field('__index'),
  newIndex: new Field('__newindex'),
  call: new Field('__call'),
  concat: new Field('__concat'),
  negate: new Field('__unm'),
  length: new Field('__len'),
  equal: new Field('__eq'),
  less: new Field('__lt'),
  lessOrEqual: new Field('__le'),
  toString: new Field('__tostring'),
  metatable: new Field('__metatable'),
} as const;

export function metatableOf(state: LuaState, value: Value): Table | undefined {
  if (value instanceof Table || value instanceof Userdata) return value.metatable;
  return typeof value === 'string' ? state.stringMetatable : undefined;
}

export function metamethod(state: LuaState, value: Value, event: Field): Value {
  return metatableOf(state, value)?.getField(event);
}

/** "attempt to index local 'x' (a nil value)", for the site's operand of that number, if it is one. */
export function typeError(site: Site | undefined, action: string, value: Value, operand?: number): LuaError {
  const origin = operand === undefined ? undefined : site?.origins[operand];
  const what = origin ? `${origin.kind} '${origin.name}' (a ${typeName(value)} value)` : `a ${typeName(value)} value`;
  return new LuaError(`${site ? messagePrefix(site) : ''}attempt to ${action} ${what}`, site);
}
