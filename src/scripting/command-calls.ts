import type { Hold } from '../engine/dispatch/command.ts';
import { LuaError, OutOfMemory } from '../lua/errors.ts';
import type { Args, Native } from '../lua/library/arguments.ts';
import { toNumber } from '../lua/number-text.ts';
import type { LuaState } from '../lua/runtime/state.ts';
import { Table } from '../lua/table.ts';
import { NO_VALUES, type Outcome, type Value } from '../lua/values.ts';
import { ReplyReader } from './reply-reader.ts';
import { countedError, misuse, TAGS, tagged } from './reply-tables.ts';
import type { ScriptClient } from './script-client.ts';

/** A command may take long and burns no fuel, so the host is asked whether to pause after this many. */
const COMMANDS_PER_POLL = 100;
/** Up to this much of a script's own work, a few microseconds at most, counts towards its next command. */
const UNTIMED_WORK = 32;
const ERROR_MARKER = 0x2d;

/** `redis.call` and the other functions that use the script's client. */
export class CommandCalls {
  readonly #state: LuaState;
  readonly #scriptClient: ScriptClient;
  readonly #waitFor: (hold: Hold) => void;
  readonly #reader: ReplyReader;
  #commandsUntilPoll = COMMANDS_PER_POLL;
  /** The state's `work` when the last command ended, which is when the clock was last read. */
  #timedWork = 0;

  readonly functions: Record<string, Native> = {
    call: (...args) => this.#call(args, true),
    pcall: (...args) => this.#call(args, false),
    setresp: (...args) => {
      if (args.length !== 1) throw misuse(this.#state, 'redis.setresp() requires one argument.');
      const protocol = Math.trunc(toNumber(args[0]) ?? 0);
      if (protocol !== 2 && protocol !== 3) throw misuse(this.#state, 'RESP version must be 2 or 3.');
      this.#scriptClient.client.reply.protocol = protocol;
      return NO_VALUES;
    },
    acl_check_cmd: (...args) => {
      const command = this.#scriptClient.arguments.read(args, undefined);
      if (typeof command !== 'object')
        throw misuse(this.#state, command ?? 'Invalid command passed to redis.acl_check_cmd()');
      if (!command.accepts(this.#scriptClient.arguments.args.count))
        throw misuse(this.#state, 'Wrong number of args for redis.acl_check_cmd()');
      return this.#scriptClient.isPermitted(command);
    },
  };

  /** `waitFor` is given a command that holds the engine. */
  constructor(state: LuaState, scriptClient: ScriptClient, waitFor: (hold: Hold) => void) {
    this.#state = state;
    this.#scriptClient = scriptClient;
    this.#waitFor = waitFor;
    this.#reader = new ReplyReader(state, scriptClient.client.reply.buffer);
  }

  #call(args: Args, raises: boolean): Outcome {
    const state = this.#state;
    const scriptClient = this.#scriptClient;
    const command = scriptClient.arguments.read(args, state.site);
    if (typeof command === 'string') return this.#fail(tagged(TAGS.error, `ERR ${command}`), raises);
    state.charge(scriptClient.arguments.args.byteLength);
    if (state.work - this.#timedWork > UNTIMED_WORK) scriptClient.restartTiming();
    const outcome = scriptClient.execute(command);
    if (typeof outcome === 'string') return this.#fail(countedError(outcome), raises);
    this.#timedWork = state.work;
    if (outcome !== undefined) this.#waitFor(outcome);
    else if (--this.#commandsUntilPoll > 0 || !this.#poll()) return this.#readReply(raises);
    return this.#pause(raises);
  }

  #poll(): boolean {
    this.#commandsUntilPoll = COMMANDS_PER_POLL;
    return this.#state.host.shouldPause();
  }

  #pause(raises: boolean): Outcome {
    this.#timedWork -= UNTIMED_WORK + 1;
    return this.#state.pause({ resume: () => this.#readReply(raises) });
  }

  #readReply(raises: boolean): Value {
    const { reply } = this.#scriptClient.client;
    if (reply.overflowed) throw new OutOfMemory();
    if (reply.position === 0) return undefined;
    const isError = reply.buffer.block.bytes[0] === ERROR_MARKER;
    if (!isError && this.#state.site?.kind === 'statement') return undefined;
    const value = this.#reader.read();
    if (!isError || !(value instanceof Table)) return value;
    return this.#fail(countedError(String(value.getField(TAGS.error))), raises);
  }

  #fail(error: Table, raises: boolean): Table {
    if (raises) throw new LuaError(error, this.#state.site);
    return error;
  }
}
