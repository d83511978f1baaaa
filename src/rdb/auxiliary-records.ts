import { Opcode } from '../codec/codes.ts';
import type { RdbInput } from '../codec/input.ts';
import { type ModuleId, ModuleInput, ModuleOutput } from '../codec/module-fields.ts';
import type { RdbOutput } from '../codec/output.ts';
import { demand } from '../codec/rdb-error.ts';
import { type Steps, step } from '../codec/steps.ts';
import type { AuxiliaryRecord } from '../keyspace/auxiliary-record.ts';
import { Slice } from '../protocol/slice.ts';

// A record's first field says whether it stands before the keys or after them.
const BEFORE_KEYS = 1;

export function writeAuxiliaryRecord(rdb: RdbOutput, record: AuxiliaryRecord): void {
  rdb.byte(Opcode.moduleAux);
  const out = new ModuleOutput(rdb, record);
  out.integer(BEFORE_KEYS);
  record.save(out);
  out.end();
}

/** Reads what follows a record's ID, and returns what puts it into effect. An unknown one must hold no data. */
export function* loadAuxiliaryRecord(
  rdb: RdbInput,
  id: ModuleId,
  record: AuxiliaryRecord | undefined,
): Steps<(() => void) | undefined> {
  const input = new ModuleInput(rdb, id);
  yield () => void input.unsigned();
  // Some versions of a module write a record without any field when they have nothing to save.
  if (record && !(yield* step(() => input.isAtEnd()))) {
    const apply = yield* record.load(input);
    yield () => input.end();
    return apply;
  }
  for (let field = yield* step(() => input.any()); field !== undefined; field = yield* step(() => input.any()))
    demand((field instanceof Slice ? field.length : field) === 0, `data of the unknown module '${id.name}'`);
  return undefined;
}
