import type { Call } from '../../engine/dispatch/call.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { ValueType } from '../../values/value-type.ts';
import type { Sketch } from './sketch.ts';

/** Opens the keys of a type that a command of its own must create first. By default that is a call's first argument. */
export class Opener<S extends Sketch> {
  readonly #type: ValueType<S>;
  readonly #missing: CommandError;
  readonly #taken: CommandError;

  /** `prefix` starts the type's errors. */
  constructor(type: ValueType<S>, prefix: string) {
    this.#type = type;
    this.#missing = new CommandError(`${prefix}: key does not exist`);
    this.#taken = new CommandError(`${prefix}: key already exists`);
  }

  read({ args, db }: Call, key: Slice = args.at(1)): ReadOnly<S> {
    const sketch = db.read(key, this.#type);
    if (!sketch) throw this.#missing;
    return sketch;
  }

  edit({ args, db }: Call): S {
    const sketch = db.edit(args.at(1), this.#type);
    if (!sketch) throw this.#missing;
    return sketch;
  }

  /** An empty value for a key that holds nothing yet, of any type. */
  create({ args, db }: Call): S {
    if (db.peek(args.at(1))) throw this.#taken;
    return db.editOrCreate(args.at(1), this.#type);
  }
}
