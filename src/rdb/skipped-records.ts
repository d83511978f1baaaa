import type { RdbInput } from '../codec/input.ts';
import { ModuleInput } from '../codec/module-fields.ts';
import { demand } from '../codec/rdb-error.ts';
import { counted, type Steps, step } from '../codec/steps.ts';

// Records that other servers write beside the keys, and that hold none of the keys' data.

/** Set in the first word of a key's metadata if the key may be loaded without it. */
const OPTIONAL_METADATA = 1;

/** Redis's modules can attach metadata to any key. Each kind is a word that names it, and then a module's fields. */
export function* skipKeyMetadata(input: RdbInput): Steps {
  const fields = new ModuleInput(input, { name: 'key metadata', version: 0 });
  for (let left = yield* step(() => input.length()); left > 0; left--) {
    yield () => demand(input.int32() & OPTIONAL_METADATA, 'a key has metadata that an unknown module needs');
    while ((yield* step(() => fields.any())) !== undefined);
  }
}

/** Valkey notes each slot migration that it is receiving: a name, and ranges of slots. */
export function* skipSlotImport(input: RdbInput): Steps {
  yield () => void input.string();
  yield* counted(input, () => {
    input.length();
    input.length();
  });
}
