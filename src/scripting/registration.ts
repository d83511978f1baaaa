import { NOT_FOUND } from '../lua/hash-part.ts';
import type { Args } from '../lua/library/arguments.ts';
import { toText } from '../lua/number-text.ts';
import { Table } from '../lua/table.ts';
import { LuaFunction, type Value } from '../lua/values.ts';
import { asScriptFlag, type ScriptFlag } from './script-flags.ts';

/** What a library passes to `redis.register_function`. */
export interface Registration {
  name: string;
  callback: LuaFunction;
  description: string | undefined;
  flags: ReadonlySet<ScriptFlag>;
}

/** Reads the arguments, given by position or as one table. Returns what is wrong with them instead, if anything. */
export function readRegistration(args: Args): Registration | string {
  const [first, callback] = args;
  if (args.length === 1) {
    if (first instanceof Table) return readNamed(first);
    return 'calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).';
  }
  if (args.length !== 2) return 'wrong number of arguments to redis.register_function';
  const name = toText(first);
  if (name === undefined) return 'first argument to redis.register_function must be a string';
  if (!(callback instanceof LuaFunction)) return 'second argument to redis.register_function must be a function';
  return { name, callback, description: undefined, flags: new Set() };
}

function readNamed(table: Table): Registration | string {
  const given: Partial<Registration> = {};
  for (let at = table.advance(NOT_FOUND); at !== NOT_FOUND; at = table.advance(at)) {
    const problem = readOne(given, toText(table.keyAt(at))?.toLowerCase(), table.valueAt(at));
    if (problem) return problem;
  }
  const { name, callback, description, flags = new Set() } = given;
  if (name === undefined) return 'redis.register_function must get a function name argument';
  return callback ? { name, callback, description, flags } : 'redis.register_function must get a callback argument';
}

function readOne(given: Partial<Registration>, key: string | undefined, value: Value): string | void {
  switch (key) {
    case undefined:
      return 'named argument key given to redis.register_function is not a string';
    case 'function_name':
    case 'description':
      if (toText(value) === undefined) return `${key} argument given to redis.register_function must be a string`;
      given[key === 'description' ? key : 'name'] = toText(value);
      return;
    case 'callback':
      if (!(value instanceof LuaFunction))
        return 'callback argument given to redis.register_function must be a function';
      given.callback = value;
      return;
    case 'flags':
      if (!(value instanceof Table))
        return 'flags argument to redis.register_function must be a table representing function flags';
      given.flags = readFlags(value);
      return given.flags ? undefined : 'unknown flag given';
    default:
      return 'unknown argument given to redis.register_function';
  }
}

function readFlags(list: Table): Set<ScriptFlag> | undefined {
  const flags = new Set<ScriptFlag>();
  for (let i = 1; list.get(i) !== undefined; i++) {
    const flag = asScriptFlag(toText(list.get(i))?.toLowerCase() ?? '');
    if (!flag) return undefined;
    flags.add(flag);
  }
  return flags;
}
