// Turns a command's arguments into documents, paths and values.
import type { Call } from '../../../engine/dispatch/call.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { hasType, type ReadOnly } from '../../../values/read-only.ts';
import type { Json } from '../document.ts';
import { type JsonPath, LEGACY_ROOT } from '../path/path.ts';
import { MAX_PATH_BYTES } from '../path/syntax.ts';
import { MAX_DEPTH } from '../storage/encoding.ts';
import type { FloatPrecision } from '../text/floats.ts';
import { JsonType } from '../type.ts';

export const NO_KEY = new CommandError("ERR could not perform this operation on a key that doesn't exist");
export const NO_PATH = new CommandError('ERR Path does not exist');
export const NOT_AN_INDEX = new CommandError("Couldn't parse as integer");
const NOT_JSON = new CommandError('Existing key has wrong Redis type');
const TOO_DEEP = new CommandError('ERR recursion limit exceeded');

/** Two bytes can make a step, with a name in a buffer of its own. */
const HEAP_BYTES_PER_PATH_BYTE = 200;

export function noPathTo(what: string): CommandError {
  return new CommandError(`ERR Path does not exist or ${what}`);
}

export function wrongKind(expected: string): CommandError {
  return new CommandError(`WRONGTYPE wrong type of path value - expected ${expected}`);
}

export function readDocument({ args, db }: Call, index = 1): ReadOnly<Json> | undefined {
  const value = db.read(args.at(index));
  if (value && !hasType(value, JsonType)) throw NOT_JSON;
  return value;
}

export function editDocument({ args, db }: Call, index = 1): Json | undefined {
  const value = db.edit(args.at(index));
  if (value && value.type.id !== JsonType.id) throw NOT_JSON;
  return value as Json | undefined;
}

export function requireDocument(call: Call): Json {
  const json = editDocument(call);
  if (!json) throw NO_KEY;
  return json;
}

/** The root, if the command ends before that argument. */
export function pathAt({ args, heap }: Call, json: ReadOnly<Json>, index = 2): JsonPath {
  if (index >= args.count) return LEGACY_ROOT;
  heap.borrow(HEAP_BYTES_PER_PATH_BYTE * Math.min(args.lengthAt(index), MAX_PATH_BYTES));
  return json.workspace.paths.get(args.at(index));
}

/** A parsed argument. It is a document without a key, which ends with the command unless it is given one. */
export interface Operand {
  readonly json: Json;
  readonly depth: number;
}

export function operandAt({ args, db }: Call, index: number, precision?: FloatPrecision): Operand {
  const json = db.draft(JsonType);
  return { json, depth: json.parse(args.at(index), precision) };
}

/** The same for the commands in which Redis gives a syntax error its ERR code. */
export function scalarOperandAt(call: Call, index: number): Json {
  try {
    return operandAt(call, index).json;
  } catch (error) {
    throw error instanceof CommandError && !/^(ERR|OOM) /.test(error.message)
      ? new CommandError(`ERR ${error.message}`)
      : error;
  }
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw TOO_DEEP;
}
