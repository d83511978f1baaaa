import type { Value } from './values.ts';

// None of these extends Error: scripts raise errors as control flow, and a JavaScript stack trace is costly and unused.

/** A line of a chunk. */
export interface Position {
  readonly chunkName: string;
  readonly line: number;
}

/** An error as a script sees it. */
export class LuaError {
  readonly value: Value;
  /** Where it was raised, unless that was in a native function called by another. */
  readonly position: Position | undefined;

  constructor(value: Value, position?: Position) {
    this.value = value;
    this.position = position;
  }
}

/** A failure whose thrower does not know where the script is. Whoever catches it makes it a LuaError. */
export abstract class Fault {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

/** A library function's complaint, which gets the position of the call. */
export class LibraryFault extends Fault {}

/** A failed operation of the language, which gets a position only if Lua code did it directly. */
export class OperationFault extends Fault {}

/** A bad argument, which also gets the name that the function was called by. */
export class ArgumentFault extends Fault {
  /** Counted from zero. */
  readonly index: number;

  constructor(index: number, message: string) {
    super(message);
    this.index = index;
  }
}

/** Ends the whole script: one that could catch it could go on allocating. */
export class OutOfMemory {}

const RUNTIME_NAME_CHARS = 60;

/** How a message begins that was raised at a position, such as `user_script:3: `. */
export function messagePrefix({ chunkName, line }: Position, maxChars = RUNTIME_NAME_CHARS): string {
  return `${displayName(chunkName, maxChars)}:${line}: `;
}

/** A chunk's name is literal after `=`, a file after `@`, and otherwise the source itself. */
function displayName(chunkName: string, maxChars: number): string {
  if (chunkName.startsWith('=')) return chunkName.slice(1, maxChars);
  if (chunkName.startsWith('@')) {
    const room = maxChars - 8;
    return chunkName.length - 1 > room ? `...${chunkName.slice(-room)}` : chunkName.slice(1);
  }
  const [shown] = chunkName.slice(0, maxChars - 17).split(/[\r\n]/);
  return `[string "${shown}${shown.length < chunkName.length ? '...' : ''}"]`;
}
