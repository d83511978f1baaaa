import type { Command } from '../engine/dispatch/command.ts';
import type { CommandTable } from '../engine/dispatch/command-table.ts';
import { OutOfMemory } from '../lua/errors.ts';
import type { Site } from '../lua/runtime/site.ts';
import type { Table } from '../lua/table.ts';
import type { Value } from '../lua/values.ts';
import { Args } from '../protocol/args.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { formatDouble } from '../protocol/double-text.ts';
import { ANY_VALUE, CallPlan, FIRST_KEY, WORD_BYTES } from './call-plan.ts';
import { FIRST_KEY_INDEX } from './script-arguments.ts';

const KEPT_BUFFER_BYTES = 64 * 1024;
/** A script's effects wait in one buffer until it ends, and a command must fit beside them. */
const MAX_COMMAND_BYTES = 2 ** 30;
/** How many keys are looked through for an argument. */
const MAX_SEARCHED_KEYS = 32;
const NO_KEYS: readonly Value[] = [];

/** Turns the values that a script passes to `redis.call` into a command and its arguments. */
export class CallArguments {
  readonly args = new Args();
  readonly #bytes = new ByteBuffer();
  readonly #commands: CommandTable;
  readonly #noPlan = new CallPlan([]);
  /** The request that runs the script, and its keys as the script was given them. */
  #request = this.args;
  #keys: readonly Value[] = NO_KEYS;

  constructor(commands: CommandTable) {
    this.#commands = commands;
  }

  /** A script begins. Its keys are copied from its request, which beats reading strings, and may be hashed there. */
  begin(request: Args, keys: Table): void {
    this.#request = request;
    this.#keys = keys.array.slice(0, MAX_SEARCHED_KEYS);
  }

  /** Fills `args` for a call made at a site. Returns its command if there is one, or what is wrong with the values. */
  read(values: readonly Value[], site: Site | undefined): Command | string | undefined {
    if (values.length === 0) return 'Please specify at least one argument for this redis lib call';
    const plan = this.#planFor(site);
    if (!this.#encode(values, plan.steps)) return 'Lua redis lib command arguments must be strings or integers';
    return plan.command ?? this.#lookup(plan);
  }

  /** Lets go of the request, and of the memory that a large command took. */
  end(): void {
    this.#keys = NO_KEYS;
    this.#request = this.args;
    if (this.#bytes.capacity <= KEPT_BUFFER_BYTES) return;
    this.#bytes.release();
    this.args.forget();
  }

  #planFor(site: Site | undefined): CallPlan {
    if (!site) return this.#noPlan;
    if (!(site.memo instanceof CallPlan)) site.memo = new CallPlan(site.literals);
    return site.memo as CallPlan;
  }

  #lookup(plan: CallPlan): Command | undefined {
    const command = this.#commands.lookup(this.args);
    plan.learn(command);
    return command;
  }

  #encode(values: readonly Value[], steps: number[]): boolean {
    const { args } = this;
    const bytes = this.#bytes;
    args.clear();
    bytes.length = 0;
    for (let i = 0, next = 0; i < values.length; i++) {
      const value = values[i];
      const start = bytes.length;
      const step = next < steps.length ? steps[next++] : ANY_VALUE;
      let hash = 0;
      if (step >= 0 && typeof value === 'string') {
        bytes.reserve(step + WORD_BYTES);
        const { view } = bytes.block;
        for (let at = 0; at < step; at += WORD_BYTES) view.setInt32(start + at, steps[next++], true);
        bytes.length = start + step;
      } else if (typeof value === 'string') {
        if (start + value.length > MAX_COMMAND_BYTES) throw new OutOfMemory();
        const keyIndex = step === ANY_VALUE ? -1 : this.#indexOfKey(value, steps, next - 1);
        if (keyIndex < 0) bytes.appendText(value);
        else {
          const key = this.#request.at(FIRST_KEY_INDEX + keyIndex);
          bytes.append(key);
          hash = key.hash;
        }
      } else if (typeof value !== 'number') return false;
      else if (Number.isSafeInteger(value)) bytes.appendDecimal(value);
      else bytes.appendText(formatDouble(value));
      args.add(start, bytes.length, hash);
    }
    args.locate(bytes.block, 0);
    return true;
  }

  /** Which key a text is, or -1. Its step in the plan says where to look first, and is brought up to date. */
  #indexOfKey(text: string, steps: number[], at: number): number {
    const keys = this.#keys;
    const likely = FIRST_KEY - steps[at];
    const key = likely < keys.length ? keys[likely] : undefined;
    if (typeof key === 'string' && key === text) return likely;
    const index = keys.indexOf(text);
    steps[at] = index < 0 ? ANY_VALUE : FIRST_KEY - index;
    return index;
  }
}
