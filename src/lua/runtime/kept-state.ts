import { LuaFunction } from '../values.ts';

/**
 * Whether calling these functions can leave objects behind. Globals are read-only, so that takes an upvalue which is
 * a table, a variable that is assigned, or any other object that is not such a function itself.
 */
export function canKeepState(functions: Iterable<LuaFunction>): boolean {
  const reached = new Set(functions);
  for (const { upvalues } of reached) {
    for (const upvalue of upvalues) {
      if (upvalue instanceof LuaFunction) reached.add(upvalue);
      else if (typeof upvalue === 'object') return true;
    }
  }
  return false;
}
