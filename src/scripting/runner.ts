import type { Call } from '../engine/dispatch/call.ts';
import type { Hold } from '../engine/dispatch/command.ts';
import { TO_ALL } from '../engine/effects/effects.ts';
import type { Engine } from '../engine/engine.ts';
import type { Signal } from '../keyspace/signal.ts';
import { LuaError } from '../lua/errors.ts';
import { library, type Native } from '../lua/library/arguments.ts';
import type { LuaHost, LuaState } from '../lua/runtime/state.ts';
import type { Table } from '../lua/table.ts';
import { first, type LuaFunction, type Outcome, SUSPENDED, type Value } from '../lua/values.ts';
import { CommandError } from '../protocol/command-error.ts';
import { CommandCalls } from './command-calls.ts';
import { redisLibrary } from './redis-library.ts';
import { errorMessage } from './reply-tables.ts';
import { isCounted, writeError, writeResult } from './reply-writer.ts';
import { createSandbox } from './sandbox.ts';
import { keysAndArguments, type ScriptArguments } from './script-arguments.ts';
import { ScriptClient, type ScriptClientParts } from './script-client.ts';
import type { ScriptFlags } from './script-flags.ts';

export type RunnerParts = ScriptClientParts &
  Pick<Engine, 'dispatcher' | 'heap' | 'timer' | 'log'> & { readonly standaloneScriptRan: Signal };

/** The command that can kill a script: one sent with EVAL, or a function. */
export type ScriptKind = 'SCRIPT' | 'FUNCTION';

export interface Script {
  readonly kind: ScriptKind;
  /** Its SHA-1, or the function's name. */
  readonly name: string;
  readonly flags: ScriptFlags;
  readonly state: LuaState;
  /** Begins to run it, with the outcomes of `LuaState.start`. */
  start(keys: Table, others: Table): Outcome;
}

interface Run {
  readonly script: Script;
  readonly call: Call;
  readonly startedAtMs: number;
  isBusy: boolean;
  isKilled: boolean;
  /** A command of the script's that holds the engine itself. */
  waitsFor: Hold | undefined;
}

const UNKILLABLE = new CommandError(
  'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
);

function busyError(kind: ScriptKind): string {
  return `BUSY Redis is busy running a script. You can only call ${kind} KILL or SHUTDOWN NOSAVE.`;
}

/** Runs scripts, one at a time. A script has the thread to itself until the busy threshold, and then shares it. */
export class Runner implements LuaHost {
  /** Zero means never. */
  busyThresholdMs = 0;
  /** `lua-enable-deprecated-api`. */
  hasDeprecatedApi = false;
  running: Run | undefined = undefined;
  readonly heap: Engine['heap'];
  readonly #parts: RunnerParts;
  readonly #createdAtMs: number;
  #scriptClient: ScriptClient | undefined;
  /** When code that is not a script, such as a library being loaded, must stop. */
  #deadlineMs = Number.POSITIVE_INFINITY;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    this.heap = parts.heap;
    this.#createdAtMs = parts.timer.nowMs();
  }

  get scriptClient(): ScriptClient {
    this.#scriptClient ??= new ScriptClient(this.#parts);
    return this.#scriptClient;
  }

  /** How long the running script has run. */
  get elapsedMs(): number {
    return this.running ? this.#parts.timer.nowMs() - this.running.startedAtMs : 0;
  }

  /** A sandbox whose `redis` table works on the running script, and has some functions besides. */
  createState(extras: Record<string, Native> = {}): LuaState {
    const { log, effects } = this.#parts;
    const waitFor = (hold: Hold): void => {
      (this.running as Run).waitsFor = hold;
    };
    return createSandbox(
      this,
      (state) =>
        library(
          extras,
          redisLibrary(state, log, effects, new CommandCalls(state, this.scriptClient, waitFor).functions),
        ),
      this.hasDeprecatedApi,
    );
  }

  shouldPause(): boolean {
    if (!this.running) return this.#parts.timer.nowMs() > this.#deadlineMs;
    return this.running.isBusy || (this.busyThresholdMs > 0 && this.elapsedMs >= this.busyThresholdMs);
  }

  clockSeconds(): number {
    return (this.#parts.timer.nowMs() - this.#createdAtMs) / 1000;
  }

  /** Runs a script and replies. Returns a Hold if it has not ended yet. */
  run(call: Call, script: Script, isReadOnly: boolean, keyCount: number): Hold | undefined {
    if (script.flags?.has('no-cluster') && !call.client.mustBeObeyed) {
      if (call.db.keys.slotting) throw new CommandError("ERR Can not run script on cluster, 'no-cluster' flag is set.");
      this.#parts.standaloneScriptRan.emit();
    }
    if (isReadOnly && script.flags && !script.flags.has('no-writes')) {
      throw new CommandError('ERR Can not execute a script with write flag using *_ro command.');
    }
    const { startedAtMs } = this.#parts.executor;
    const given = keysAndArguments(script.state, call.args, keyCount);
    const run: Run = { script, call, startedAtMs, isBusy: false, isKilled: false, waitsFor: undefined };
    this.running = run;
    this.scriptClient.begin(call, given[0], script.flags, isReadOnly);
    return this.#advance(run, given) ? undefined : this.#hold(run);
  }

  /** Runs code that calls no command, and returns whether it ended in time. */
  runWithin(timeoutMs: number, state: LuaState, main: LuaFunction): boolean {
    this.#deadlineMs = this.#parts.timer.nowMs() + timeoutMs;
    if (state.start(main) !== SUSPENDED) return true;
    state.abandon();
    return false;
  }

  kill(kind: ScriptKind): void {
    const { running } = this;
    if (!running) throw new CommandError('NOTBUSY No scripts in execution right now.');
    if (running.call.client.kind === 'master') {
      throw new CommandError(
        'UNKILLABLE The busy script was sent by a master instance in the context of replication and cannot be killed.',
      );
    }
    if (this.scriptClient.hasWritten) throw UNKILLABLE;
    this.refuseIfBusyWithOther(kind);
    running.isKilled = true;
  }

  refuseIfBusyWithOther(kind: ScriptKind): void {
    if (this.running && this.running.script.kind !== kind) throw new CommandError(busyError(this.running.script.kind));
  }

  /** Starts the script on its arguments, or goes on, until it pauses or ends. Returns whether it ended, in which case it has replied. */
  #advance(run: Run, given?: ScriptArguments): boolean {
    const { script } = run;
    let outcome: Outcome;
    try {
      outcome = given ? script.start(given[0], given[1]) : script.state.proceed();
    } catch (error) {
      this.#end(run);
      if (!(error instanceof LuaError)) throw error;
      replyWithFailure(run, error);
      return true;
    }
    if (outcome === SUSPENDED) return false;
    this.#end(run);
    const result = first(outcome);
    writeResult(run.call.reply, result, this.scriptClient.client.reply.protocol);
    countIfRelayed(run.call, result);
    return true;
  }

  *#hold(run: Run): Hold {
    const { state } = run.script;
    try {
      do {
        const { waitsFor } = run;
        run.waitsFor = undefined;
        if (waitsFor) yield* waitsFor;
        else yield this.#becomeBusy(run);
      } while (!run.isKilled && !this.#advance(run));
      if (!run.isKilled) return;
      this.#parts.log('notice', 'Lua script killed by user with SCRIPT KILL.');
      replyWithFailure(run, new LuaError('Script killed by user with SCRIPT KILL...', state.position));
    } finally {
      // It was killed, or the server is closing.
      if (this.running === run) {
        state.abandon();
        this.#end(run);
      }
    }
  }

  #becomeBusy(run: Run): undefined {
    if (run.isBusy) return;
    run.isBusy = true;
    const { kind, name } = run.script;
    this.#parts.log(
      'warning',
      `Slow script detected: still in execution after ${Math.floor(this.elapsedMs)} milliseconds. You can try killing the script using the ${kind} KILL command. Script name is: ${name}.`,
    );
    this.#parts.dispatcher.answerOthersWith(busyError(kind));
  }

  #end(run: Run): void {
    const { dispatcher, effects } = this.#parts;
    this.running = undefined;
    this.scriptClient.end();
    if (run.isBusy) dispatcher.answerOthersWith(undefined);
    effects.scriptTargets = TO_ALL;
    // Its commands have been propagated, so the script itself is not.
    effects.none();
  }
}

function replyWithFailure({ script, call }: Run, { value, position }: LuaError): void {
  const where = position ? `${position.chunkName}:${position.line}` : '=[C]:-1';
  writeError(call.reply, `${errorMessage(value)} script: ${script.name}, on ${where}.`, value);
  countIfRelayed(call, value);
}

/** The executor knows a failed call by a newly counted error, and one that a command gave is not new. */
function countIfRelayed({ client: { command } }: Call, error: Value): void {
  if (command && isCounted(error)) command.stats.failedCalls++;
}
