import { LuaError } from '../errors.ts';

/** Lua is compiled to JavaScript, which a page's content security policy or a runtime's flag may forbid. */
export function requireGeneratedCode(): void {
  try {
    new Function('');
  } catch (error) {
    if ((error as Error).name === 'RangeError') throw error;
    throw new LuaError(
      "Lua is compiled to JavaScript, and generated code is forbidden here. A content security policy must allow 'unsafe-eval'",
    );
  }
}
