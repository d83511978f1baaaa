import { RdbType, rdbTypeIn } from '../codec/codes.ts';
import type { RdbInput } from '../codec/input.ts';
import { ModuleInput, readModuleId } from '../codec/module-fields.ts';
import { RdbError } from '../codec/rdb-error.ts';
import type { Step } from '../codec/steps.ts';
import { decodeLatin1 } from '../protocol/bytes.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Value } from '../values/value.ts';
import type { Loader, ValueType } from '../values/value-type.ts';
import type { TypeTable } from '../values/value-types.ts';

const SHOWN_KEY_CHARS = 128;

/** The type that comes next in an input, and what loads it into an empty value of that type. */
export interface ValueLoader {
  readonly type: ValueType;
  load(value: Value, input: RdbInput): Iterable<Step>;
}

/** Finds the declared type that can load each value of a file or payload. */
export class ValueLoaders {
  readonly #byRdbType: (ValueLoader | undefined)[] = [];
  readonly #byModule = new Map<string, { readonly type: ValueType; readonly load: Loader<Value, ModuleInput> }>();
  readonly #types: TypeTable;

  constructor(types: TypeTable) {
    this.#types = types;
    this.#index();
  }

  /** For a module's value, this reads its ID. Throws an RdbError that names an unknown type, and its key if given. */
  find(input: RdbInput, version: number, typeByte: number, key?: Slice): ValueLoader {
    if (typeByte !== RdbType.module) {
      const rdbType = rdbTypeIn(version, typeByte);
      if (!this.#byRdbType[rdbType]) this.#indexDeferred();
      return this.#byRdbType[rdbType] ?? refuse(`type ${typeByte}`, key);
    }
    const id = readModuleId(input);
    if (!this.#byModule.has(id.name)) this.#indexDeferred();
    const { type, load } = this.#byModule.get(id.name) ?? refuse(`module type '${id.name}'`, key);
    return { type, load: (value) => load(value, new ModuleInput(input, id)) };
  }

  #indexDeferred(): void {
    this.#types.installDeferred();
    this.#index();
  }

  #index(): void {
    for (const type of Object.values(this.#types.byId)) {
      const { loaders, moduleLoaders = {} } = type.rdb;
      for (const [rdbType, load] of Object.entries(loaders)) this.#byRdbType[Number(rdbType)] = { type, load };
      for (const [name, load] of Object.entries(moduleLoaders)) this.#byModule.set(name, { type, load });
    }
  }
}

/** Returns whether the AUX field is one that the value's type puts after it. */
export function loadAuxField(value: Value, name: string, text: string): boolean {
  const { auxFields = {} } = value.type.rdb;
  if (!Object.hasOwn(auxFields, name)) return false;
  auxFields[name](value, text);
  return true;
}

export function shownKey({ block, start, end }: Slice): string {
  return JSON.stringify(decodeLatin1(block.bytes, start, Math.min(end, start + SHOWN_KEY_CHARS)));
}

function refuse(type: string, key: Slice | undefined): never {
  throw new RdbError(`unknown ${type}${key ? ` of the key ${shownKey(key)}` : ''}`);
}
