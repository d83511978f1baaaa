import type { Int64 } from '../protocol/integer.ts';
import type { Slice } from '../protocol/slice.ts';
import { deltaFrom, type Uint64 } from '../protocol/uint64.ts';
import type { Walk } from '../structures/arena/evacuation.ts';
import type { FrozenBytes } from '../structures/freezing/freezer.ts';
import type { RdbInput } from './input.ts';
import type { RdbOutput } from './output.ts';
import { demand } from './rdb-error.ts';

// What a Redis module stores, as a value or as an auxiliary record:
//
//     | ID | tag, field | tag, field | ... | end tag |
//
// The ID is nine characters of six bits each, then ten bits of the module's own format version.

const Tag = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 } as const;
const ID_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const VERSION_BITS = 10n;

export interface ModuleId {
  /** Nine characters, such as `ReJSON-RL`. */
  readonly name: string;
  readonly version: number;
}

export function readModuleId(input: RdbInput): ModuleId {
  const id = BigInt(input.unsigned());
  const name = Array.from({ length: 9 }, (_, i) => ID_ALPHABET[Number((id >> BigInt(58 - 6 * i)) & 63n)]).join('');
  return { name, version: Number(id % (1n << VERSION_BITS)) };
}

/** Reads the fields that follow an ID. Each throws an RdbError if the input has another kind of field there. */
export class ModuleInput {
  /** The module's format version. */
  readonly version: number;
  readonly #input: RdbInput;
  readonly #corrupt: string;

  constructor(input: RdbInput, { name, version }: ModuleId) {
    this.version = version;
    this.#input = input;
    this.#corrupt = `corrupt data of the module type '${name}'`;
  }

  unsigned(): Uint64 {
    return this.#after(Tag.unsigned).unsigned();
  }

  /** An unsigned field that must not exceed `max`. */
  count(max = Number.MAX_SAFE_INTEGER): number {
    const count = this.unsigned();
    this.demand(count <= max);
    return Number(count);
  }

  /** Redis writes a signed field under the tag of an unsigned one, as its two's complement. */
  signed(): Int64 {
    const tag = this.#input.length();
    this.demand(tag === Tag.unsigned || tag === Tag.signed);
    return deltaFrom(0, this.#input.unsigned());
  }

  double(): number {
    return this.#after(Tag.double).double();
  }

  /** Two strings can be held at once: each is valid until its slot is used again. */
  string(slot: 0 | 1 = 0): Slice {
    return this.#after(Tag.string).string(slot);
  }

  /** Passes one field of any kind, and returns it. At the end tag, returns undefined. */
  any(): Uint64 | Slice | undefined {
    const input = this.#input;
    const tag = input.length();
    if (tag === Tag.end) return undefined;
    if (tag === Tag.string) return input.string();
    if (tag === Tag.float) return input.float();
    if (tag === Tag.double) return input.double();
    this.demand(tag === Tag.unsigned || tag === Tag.signed);
    return input.unsigned();
  }

  /** Whether the end tag comes next. It stays unread. */
  isAtEnd(): boolean {
    const { at } = this.#input;
    const tag = this.#input.length();
    this.#input.at = at;
    return tag === Tag.end;
  }

  end(): void {
    this.#after(Tag.end);
  }

  /** Refuses the data as corrupt unless the condition holds. */
  demand(condition: unknown): void {
    demand(condition, this.#corrupt);
  }

  #after(tag: number): RdbInput {
    this.demand(this.#input.length() === tag);
    return this.#input;
  }
}

/** Writes an ID, and then the fields that follow it. */
export class ModuleOutput {
  readonly #out: RdbOutput;

  constructor(out: RdbOutput, { name, version }: ModuleId) {
    this.#out = out;
    const letters = [...name].reduce((id, letter) => id * 64n + BigInt(ID_ALPHABET.indexOf(letter)), 0n);
    out.length((letters << VERSION_BITS) | BigInt(version));
  }

  /** Signed or unsigned. */
  integer(value: Int64): void {
    this.#after(Tag.unsigned).length(value);
  }

  double(value: number): void {
    this.#after(Tag.double).double(value);
  }

  string(bytes: Slice): void {
    this.#after(Tag.string).string(bytes);
  }

  *frozenString(bytes: FrozenBytes): Walk {
    yield* this.#after(Tag.string).frozenString(bytes);
  }

  end(): void {
    this.#after(Tag.end);
  }

  #after(tag: number): RdbOutput {
    this.#out.length(tag);
    return this.#out;
  }
}
