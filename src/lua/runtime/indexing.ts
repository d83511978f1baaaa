import { LibraryFault } from '../errors.ts';
import { NODE_SLOTS } from '../hash-part.ts';
import { SLOT_BYTES } from '../heap.ts';
import { type Field, requireValidKey, Table } from '../table.ts';
import { first, LuaFunction, type Suspended, type Value } from '../values.ts';
import { callBack } from './calls.ts';
import { EVENTS, metamethod, typeError } from './metatables.ts';
import type { Site } from './site.ts';
import type { LuaState } from './state.ts';

const MAX_HANDLER_CHAIN = 100;

export function getField(object: Value, field: Field, site: Site): Value | Suspended {
  if (object instanceof Table) {
    const value = object.getField(field);
    if (value !== undefined || object.metatable === undefined) return value;
  }
  return getInherited(object, field, site);
}

/** Finds a method one step up, in a class or the string library, without hashing its name again. */
function getInherited(object: Value, field: Field, site: Site): Value | Suspended {
  const parent = metamethod(site.state, object, EVENTS.index);
  const inherited = parent instanceof Table ? parent.getField(field) : undefined;
  return inherited ?? index(site.state, object, field.name, site);
}

export function getIndex(object: Value, key: Value, site: Site): Value | Suspended {
  if (object instanceof Table && typeof key === 'number' && (key | 0) === key && key > 0) {
    const value = key <= object.array.length ? object.array[key - 1] : undefined;
    if (value !== undefined) return value;
  }
  return index(site.state, object, key, site);
}

/** `object[key]`, for an operation at a site or for a native function. */
export function index(state: LuaState, object: Value, key: Value, site?: Site): Value | Suspended {
  if (typeof key === 'string') state.charge(key.length);
  let current = object;
  for (let step = 0; step < MAX_HANDLER_CHAIN; step++) {
    const value = current instanceof Table ? current.get(key) : undefined;
    if (value !== undefined) return value;
    const handler = metamethod(state, current, EVENTS.index);
    if (handler instanceof LuaFunction) return callBack<Value>(state, site, handler, [current, key], first);
    if (handler === undefined) {
      if (current instanceof Table) return undefined;
      throw typeError(site, 'index', current, step === 0 ? 0 : undefined);
    }
    current = handler;
  }
  state.site = site;
  throw new LibraryFault('loop in gettable');
}

export function setField(object: Value, field: Field, value: Value, site: Site): Value | Suspended {
  const direct =
    object instanceof Table &&
    !object.readOnly &&
    (object.metatable === undefined || object.getField(field) !== undefined);
  return direct ? void object.setField(field, value) : assign(object, field.name, value, site);
}

export function setIndex(object: Value, key: Value, value: Value, site: Site): Value | Suspended {
  if (object instanceof Table && typeof key === 'number' && (key | 0) === key && key > 0) {
    const { array } = object;
    if (key <= array.length && object.metatable === undefined && !object.readOnly) {
      array[key - 1] = value;
      return undefined;
    }
  }
  return assign(object, key, value, site);
}

function assign(object: Value, key: Value, value: Value, site: Site): Value | Suspended {
  const { state } = site;
  state.site = site;
  if (typeof key === 'string') state.charge(key.length);
  let current = object;
  for (let step = 0; step < MAX_HANDLER_CHAIN; step++) {
    const handler = metamethod(state, current, EVENTS.newIndex);
    if (current instanceof Table) {
      if (handler === undefined || current.get(key) !== undefined) return void current.set(key, value);
      current.requireWritable();
      requireValidKey(key);
    } else if (handler === undefined) {
      throw typeError(site, 'index', current, step === 0 ? 0 : undefined);
    }
    if (handler instanceof LuaFunction) return callBack<Value>(state, site, handler, [current, key, value], first);
    current = handler;
  }
  throw new LibraryFault('loop in settable');
}

/** Stores items of a table constructor after the `offset` that came before them. */
export function storeItems(state: LuaState, table: Table, offset: number, items: readonly Value[]): void {
  state.charge(items.length * SLOT_BYTES);
  if (offset + items.length > table.array.length) table.resize(offset + items.length, table.nodes.length / NODE_SLOTS);
  for (let i = 0; i < items.length; i++) table.array[offset + i] = items[i];
}
