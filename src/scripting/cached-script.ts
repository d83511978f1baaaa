import { sha1Hex } from '#runtime/hashes';
import { loadChunk, type Prototype } from '../lua/compiler/prototype.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Field, type Table } from '../lua/table.ts';
import { type LuaFunction, NO_VALUES, type Outcome } from '../lua/values.ts';
import { asCommandError } from './lua-failures.ts';
import type { Script } from './runner.ts';
import { readShebang, type ScriptFlags, withoutShebang } from './script-flags.ts';

const KEYS = new Field('KEYS');
const ARGV = new Field('ARGV');

/** A script that came with EVAL or SCRIPT LOAD. */
export class CachedScript implements Script {
  readonly kind = 'SCRIPT';
  readonly name: string;
  readonly flags: ScriptFlags;
  readonly state: LuaState;
  readonly source: string;
  /** When it was last run, on a clock that counts runs. */
  lastUse = 0;
  readonly #onGrowth: (script: CachedScript, bytes: number) => void;
  #prototype: Prototype | undefined = undefined;
  #main: LuaFunction | undefined = undefined;

  /** Throws a CommandError if the source is not valid. `onGrowth` hears what its syntax tree and its code take of the heap. */
  constructor(state: LuaState, source: string, onGrowth: (script: CachedScript, bytes: number) => void) {
    this.flags = readShebang(source);
    this.name = sha1Hex(source);
    this.state = state;
    this.source = source;
    this.#onGrowth = onGrowth;
    this.#parse();
  }

  /** Keeps only the source, from which the next run compiles it again. */
  dropCode(): void {
    this.#prototype = undefined;
    this.#main = undefined;
  }

  start(keys: Table, others: Table): Outcome {
    const { state } = this;
    state.globals.replaceField(KEYS, keys);
    state.globals.replaceField(ARGV, others);
    return state.start(this.#instantiate());
  }

  #instantiate(): LuaFunction {
    if (this.#main && !this.state.hasSetEnvironments) return this.#main;
    const prototype = this.#prototype ?? this.#parse();
    try {
      const main = prototype.instantiate(NO_VALUES, this.state.globals);
      this.#main = this.state.hasSetEnvironments ? undefined : main;
      return main;
    } catch (error) {
      throw asCommandError(error);
    }
  }

  #parse(): Prototype {
    const options = { isIsolated: true, onGrowth: (bytes: number) => this.#onGrowth(this, bytes) };
    try {
      this.#prototype = loadChunk(this.state, withoutShebang(this.source), '@user_script', options);
      return this.#prototype;
    } catch (error) {
      throw asCommandError(error, 'Error compiling script (new function): ');
    }
  }
}
