import type { Command } from '../engine/command.ts';
import type { CommandTable } from '../engine/command-table.ts';
import { OutOfMemory } from '../lua/errors.ts';
import type { Site } from '../lua/runtime/site.ts';
import type { Value } from '../lua/values.ts';
import { Args } from '../protocol/args.ts';
import { ByteBuffer } from '../protocol/byte-buffer.ts';
import { formatDouble } from '../protocol/double-text.ts';

const KEPT_BUFFER_BYTES = 64 * 1024;
/** A script's effects wait in one buffer until it ends, and a command must fit beside them. */
const MAX_COMMAND_BYTES = 2 ** 30;
const MAX_LITERAL_BYTES = 64;
const WORD_BYTES = 4;
const NOT_LITERAL = -1;

/** What is the same in every call from one place in a script: its literal arguments, and mostly its command. */
class CallPlan {
  /** For each argument NOT_LITERAL, or its length and then its bytes in words. */
  readonly words: number[] = [];
  readonly hasLiteralName: boolean;
  command: Command | undefined = undefined;

  constructor(literals: readonly (string | undefined)[]) {
    this.hasLiteralName = literals[0] !== undefined;
    for (const literal of literals) {
      if (literal === undefined || literal.length > MAX_LITERAL_BYTES) {
        this.words.push(NOT_LITERAL);
        continue;
      }
      this.words.push(literal.length);
      const padded = Buffer.from(literal.padEnd(literal.length + WORD_BYTES, '\0'), 'latin1');
      for (let at = 0; at < literal.length; at += WORD_BYTES) this.words.push(padded.readInt32LE(at));
    }
  }
}

/** Turns the values that a script passes to `redis.call` into a command and its arguments. */
export class CallArguments {
  readonly args = new Args();
  readonly #bytes = new ByteBuffer();
  readonly #commands: CommandTable;
  readonly #noPlan = new CallPlan([]);

  constructor(commands: CommandTable) {
    this.#commands = commands;
  }

  /** Fills `args` for a call made at a site. Returns its command if there is one, or what is wrong with the values. */
  read(values: readonly Value[], site: Site | undefined): Command | string | undefined {
    if (values.length === 0) return 'Please specify at least one argument for this redis lib call';
    const plan = this.#planFor(site);
    if (!this.#encode(values, plan.words)) return 'Lua redis lib command arguments must be strings or integers';
    return plan.command ?? this.#lookup(plan);
  }

  /** Gives back the memory that a large command took. */
  shrink(): void {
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
    if (plan.hasLiteralName && command && !command.parent && command.subcommands.length === 0) plan.command = command;
    return command;
  }

  #encode(values: readonly Value[], words: readonly number[]): boolean {
    const { args } = this;
    const bytes = this.#bytes;
    args.clear();
    bytes.length = 0;
    for (let i = 0, next = 0; i < values.length; i++) {
      const value = values[i];
      const start = bytes.length;
      const literalBytes = next < words.length ? words[next++] : NOT_LITERAL;
      if (typeof value !== 'string') {
        if (typeof value !== 'number') return false;
        if (Number.isSafeInteger(value)) bytes.appendDecimal(value);
        else bytes.appendText(formatDouble(value));
      } else if (literalBytes === NOT_LITERAL) {
        if (start + value.length > MAX_COMMAND_BYTES) throw new OutOfMemory();
        bytes.appendText(value);
      } else {
        bytes.reserve(literalBytes + WORD_BYTES);
        const { view } = bytes.block;
        bytes.length += literalBytes;
        for (let at = start; at < bytes.length; at += WORD_BYTES) view.setInt32(at, words[next++], true);
      }
      args.add(start, bytes.length);
    }
    args.locate(bytes.block, 0);
    return true;
  }
}
