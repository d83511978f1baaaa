import type { Gate } from '../../keyspace/gate.ts';
import { Signal } from '../../keyspace/signal.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { OutOfMemoryError } from '../../structures/arena/arena.ts';
import type { Blocking } from '../blocking/blocking.ts';
import type { Client } from '../clients/client.ts';
import type { Effects } from '../effects/effects.ts';
import type { Log, Timer } from '../host.ts';
import { LatencyHistogram } from '../reporting/latency-histogram.ts';
import type { Stats } from '../reporting/stats.ts';
import type { Call } from './call.ts';
import type { Command, Hold } from './command.ts';

const OUT_OF_MEMORY = 'OOM command not allowed when the system refuses more memory.';
/** More than any structure spends on one element beyond its bytes. */
const BYTES_PER_ARGUMENT = 96;
/** Below this, a reservation need not know how the bytes are divided. */
const SMALL_REQUEST_BYTES = 1024 * 1024;

/** A bug threw in the middle of a write, so memory and the effects stream may no longer agree. */
export class BrokenWriteError extends Error {}

export interface ExecutorParts {
  readonly gate: Gate;
  readonly effects: Effects;
  readonly blocking: Blocking;
  readonly stats: Stats;
  readonly timer: Timer;
  readonly log: Log;
}

/** Runs one admitted command, from a socket, EXEC, a script or a replay alike: handler, effects, statistics. */
export class Executor {
  /** A command is about to run. */
  readonly starting = new Signal<Client, Command, Args>();
  /** A command has run to its end, in so many microseconds. One that blocked is reported once it is served. */
  readonly finished = new Signal<Client, Command, Args, number>();
  /** The same, only for a command that took at least `slowUs`. */
  readonly finishedSlowly = new Signal<Client, Command, Args, number>();
  slowUs = Number.POSITIVE_INFINITY;
  /** Commands in progress: more than one inside EXEC or a script. */
  depth = 0;
  /** The client of the outermost command in progress, or else of the last. */
  caller: Client | undefined = undefined;
  /** Whether each command's durations are kept in a histogram. */
  tracksLatency = false;
  readonly #gate: Gate;
  readonly #effects: Effects;
  readonly #blocking: Blocking;
  readonly #stats: Stats;
  readonly #timer: Timer;
  readonly #log: Log;
  /** When the last command ended, which in a pipeline, transaction or script is when the next one starts: one clock read serves both. */
  #lastReadingMs = 0;
  /** Error replies so far that are on some command's account. */
  #errorsAccounted = 0;
  /** The gate's count when the last command began. A write runs no other command, so for a write it is its own. */
  #editCountBefore = 0;

  constructor({ gate, effects, blocking, stats, timer, log }: ExecutorParts) {
    this.#gate = gate;
    this.#effects = effects;
    this.#blocking = blocking;
    this.#stats = stats;
    this.#timer = timer;
    this.#log = log;
    blocking.abandoned.listen(({ command, blockedCallUs }, failed) => {
      if (!command) return;
      command.stats.calls++;
      command.stats.durationUs += blockedCallUs;
      if (failed) command.stats.failedCalls++;
    });
  }

  /** When the running command began, until it runs another. */
  get startedAtMs(): number {
    return this.#lastReadingMs;
  }

  /** Call before a run of commands. */
  startTiming(): void {
    this.#lastReadingMs = this.#timer.nowMs();
  }

  /** Returns a Hold if the command has not ended yet. The caller must then run that to its end. */
  execute(client: Client, command: Command, args: Args): Hold | undefined {
    const { call } = client;
    if (this.depth === 0) this.caller = client;
    this.depth++;
    const startMs = this.#lastReadingMs;
    const replyStart = call.reply.position;
    const dirtyBefore = this.#gate.dirty;
    this.#editCountBefore = this.#gate.editCount;
    client.command = command;
    call.args = args;
    call.db = client.db;
    args.heap = call.heap;
    this.#gate.access.isTouching = !client.isNoTouch;
    this.#effects.beginCommand(client.db.index);
    this.#errorsAccounted = this.#stats.counters.errorReplies;
    this.starting.emit(client, command, args);
    try {
      if (command.isWrite) this.#reserveMemory(command, args);
      const hold = (command.run as (call: Call) => void | Hold)(call);
      if (hold) return this.#runHeld(hold, client, command, args, startMs, replyStart, dirtyBefore);
    } catch (error) {
      this.#fail(error, client, command, replyStart, dirtyBefore);
    }
    this.#finish(client, command, args, startMs, dirtyBefore);
    return undefined;
  }

  /** Counts a command that a script was refused, without making the script itself a failed call. */
  countRefusal(command: Command | undefined, error: string): void {
    if (command) command.stats.rejectedCalls++;
    this.#stats.countError(error);
    this.#errorsAccounted = this.#stats.counters.errorReplies;
  }

  *#runHeld(
    hold: Hold,
    client: Client,
    command: Command,
    args: Args,
    startMs: number,
    replyStart: number,
    dirtyBefore: number,
  ): Hold {
    try {
      yield* hold;
    } catch (error) {
      this.#fail(error, client, command, replyStart, dirtyBefore);
    }
    client.command = command;
    this.#finish(client, command, args, startMs, dirtyBefore);
  }

  /** A write takes its memory before it changes anything, so that a refusal is an ordinary error. */
  #reserveMemory(command: Command, args: Args): void {
    const totalBytes = args.byteLength + (args.byteLength >> 3) + args.count * BYTES_PER_ARGUMENT;
    let largestBytes = 0;
    if (totalBytes > SMALL_REQUEST_BYTES) {
      for (let i = 0; i < args.count; i++) largestBytes = Math.max(largestBytes, args.lengthAt(i) + BYTES_PER_ARGUMENT);
    }
    if (!this.#gate.store.arena.reserve(totalBytes, largestBytes) && command.mayAllocate) throw new OutOfMemoryError();
  }

  #fail(error: unknown, { reply }: Client, command: Command, replyStart: number, dirtyBefore: number): void {
    if (error instanceof BrokenWriteError) throw error;
    reply.rewind(replyStart);
    if (error instanceof CommandError) return reply.error(error.message);
    if (error instanceof OutOfMemoryError && this.#gate.dirty === dirtyBefore) return reply.error(OUT_OF_MEMORY);
    const mayHaveChanged = this.#gate.dirty !== dirtyBefore || this.#gate.editCount !== this.#editCountBefore;
    if (command.isWrite && mayHaveChanged)
      throw new BrokenWriteError(`${command.name} failed in the middle of a write`, { cause: error });
    this.#log('warning', `Internal error in ${command.name}: ${error instanceof Error ? error.stack : error}`);
    reply.error(`ERR internal error in '${command.name}' command, see the server's log`);
  }

  #finish(client: Client, command: Command, args: Args, startMs: number, dirtyBefore: number): void {
    if (command.hasEffects && this.#gate.dirty !== dirtyBefore) this.#effects.endWrite(args);
    this.#gate.workbench.clear();
    this.depth--;

    this.#lastReadingMs = this.#timer.nowMs();
    const durationUs = (this.#lastReadingMs - startMs) * 1000;
    const { counters } = this.#stats;
    if (this.depth === 0) counters.commandUs += durationUs;
    if (counters.errorReplies > this.#errorsAccounted) command.stats.failedCalls++;
    this.#errorsAccounted = counters.errorReplies;
    if (client.wait && !this.#blocking.isServing(client)) {
      client.blockedCallUs = durationUs;
      return;
    }
    command.stats.durationUs += client.wait ? client.blockedCallUs + durationUs : durationUs;
    command.stats.calls++;
    counters.commandsProcessed++;
    if (this.tracksLatency) {
      command.stats.latencies ??= new LatencyHistogram();
      command.stats.latencies.record(durationUs);
    }
    if (durationUs >= this.slowUs) this.finishedSlowly.emit(client, command, args, Math.round(durationUs));
    if (this.finished.isHeard) this.finished.emit(client, command, args, Math.round(durationUs));
  }
}
