import type { Gate } from '../../keyspace/gate.ts';
import { Signal } from '../../keyspace/signal.ts';
import { type Args, CRLF_BYTES } from '../../protocol/args.ts';
import { CommandError, MEMORY_REFUSED } from '../../protocol/command-error.ts';
import { OutOfMemoryError } from '../../structures/arena/arena.ts';
import type { Blocking } from '../blocking/blocking.ts';
import type { Client } from '../clients/client.ts';
import type { Effects } from '../effects/effects.ts';
import type { Log, Timer } from '../host.ts';
import { LatencyHistogram } from '../reporting/latency-histogram.ts';
import type { Stats } from '../reporting/stats.ts';
import type { Call } from './call.ts';
import type { Command, Hold } from './command.ts';
import { reserveForArguments } from './write-memory.ts';

/** A bug threw in the middle of a write, so memory and the effects stream may no longer agree. */
export class BrokenWriteError extends Error {}

function brokenWrite(command: Command, cause: unknown): BrokenWriteError {
  return new BrokenWriteError(`${command.name} failed in the middle of a write`, { cause });
}

export interface InterruptedWrite {
  readonly command: Command;
  readonly args: Args;
  /** It has written only to databases whose `lastEdit` is greater. */
  readonly editCountBefore: number;
}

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
  /** A command has run to its end. One that blocked is reported once it is served. */
  readonly finished = new Signal<Client, Command, Args>();
  /** The same, only for a command that took at least `slowUs`, and with its microseconds. */
  readonly finishedSlowly = new Signal<Client, Command, Args, number>();
  /** A command's request or reply may be as large as the two limits below. With the reply's bytes. */
  readonly finishedLarge = new Signal<Client, Command, Args, number>();
  /** A write ran out of memory halfway. The listener must report and propagate its keys as they are now. */
  readonly interrupted = new Signal<InterruptedWrite>();
  slowUs = Number.POSITIVE_INFINITY;
  largeRequestBytes = Number.POSITIVE_INFINITY;
  largeReplyBytes = Number.POSITIVE_INFINITY;
  /** For the listeners of `finished`: what the command has taken in all, unrounded, and what it has replied. */
  lastDurationUs = 0;
  lastReplyBytes = 0;
  /** Commands in progress: more than one inside EXEC or a script. */
  depth = 0;
  /** How often `startTiming` has been called. */
  runCount = 0;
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
  // As they were when the last write began. A write runs no other command, so they need no stack.
  #editCountBefore = 0;
  #usedBytesBefore = 0;
  #entryVersionBefore = 0;

  constructor({ gate, effects, blocking, stats, timer, log }: ExecutorParts) {
    this.#gate = gate;
    this.#effects = effects;
    this.#blocking = blocking;
    this.#stats = stats;
    this.#timer = timer;
    this.#log = log;
    blocking.abandoned.listen((client, failed) => {
      const { command, blockedCallUs } = client;
      if (!command) return;
      client.commandCount++;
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
    this.runCount = (this.runCount + 1) | 0;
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
    client.command = command;
    call.args = args;
    call.db = client.db;
    args.heap = call.heap;
    this.#gate.access.isTouching = !client.isNoTouch;
    this.#effects.beginCommand(client.db.index);
    this.#errorsAccounted = this.#stats.counters.errorReplies;
    this.starting.emit(client, command, args);
    try {
      if (command.isWrite) this.#beginWrite(command, args);
      const hold = (command.run as (call: Call) => void | Hold)(call);
      if (hold) return this.#runHeld(hold, client, command, args, startMs, replyStart, dirtyBefore);
    } catch (error) {
      this.#fail(error, client, command, args, replyStart, dirtyBefore);
    }
    this.#finish(client, command, args, startMs, replyStart, dirtyBefore);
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
      this.#fail(error, client, command, args, replyStart, dirtyBefore);
    }
    client.command = command;
    this.#finish(client, command, args, startMs, replyStart, dirtyBefore);
  }

  /** A write takes its memory before it changes anything, so that a refusal is an ordinary error. */
  #beginWrite(command: Command, args: Args): void {
    const gate = this.#gate;
    this.#editCountBefore = gate.editCount;
    this.#usedBytesBefore = gate.store.arena.usedBytes;
    this.#entryVersionBefore = gate.store.arena.entryVersion;
    if (!reserveForArguments(gate, args) && command.mayAllocate) throw MEMORY_REFUSED;
  }

  #fail(
    error: unknown,
    { reply }: Client,
    command: Command,
    args: Args,
    replyStart: number,
    dirtyBefore: number,
  ): void {
    if (error instanceof BrokenWriteError) throw error;
    reply.rewind(replyStart);
    if (error instanceof CommandError) return reply.error(error.message);
    const isDirty = this.#gate.dirty !== dirtyBefore;
    const mayHaveChanged = command.isWrite && (isDirty || this.#gate.editCount !== this.#editCountBefore);
    if (error instanceof OutOfMemoryError) {
      if (mayHaveChanged && (isDirty || this.#hasArenaChanged())) this.#reportInterruption(command, args);
      return reply.error(MEMORY_REFUSED.message);
    }
    if (mayHaveChanged) throw brokenWrite(command, error);
    this.#log('warning', `Internal error in ${command.name}: ${error instanceof Error ? error.stack : error}`);
    reply.error(`ERR internal error in '${command.name}' command, see the server's log`);
  }

  #hasArenaChanged(): boolean {
    const { usedBytes, entryVersion } = this.#gate.store.arena;
    return usedBytes !== this.#usedBytesBefore || entryVersion !== this.#entryVersionBefore;
  }

  #reportInterruption(command: Command, args: Args): void {
    this.#log('warning', `${command.name} needed more memory than it had reserved, and may have been applied in part`);
    this.#effects.withdraw();
    try {
      this.interrupted.emit({ command, args, editCountBefore: this.#editCountBefore });
    } catch (error) {
      throw brokenWrite(command, error);
    }
  }

  #finish(
    client: Client,
    command: Command,
    args: Args,
    startMs: number,
    replyStart: number,
    dirtyBefore: number,
  ): void {
    if (command.hasEffects && this.#gate.dirty !== dirtyBefore) this.#effects.endWrite(args);
    this.#gate.openValues.clear();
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
    this.lastDurationUs = client.wait ? client.blockedCallUs + durationUs : durationUs;
    command.stats.durationUs += this.lastDurationUs;
    command.stats.calls++;
    counters.commandsProcessed++;
    if (this.tracksLatency) {
      command.stats.latencies ??= new LatencyHistogram();
      command.stats.latencies.record(durationUs);
    }
    if (durationUs >= this.slowUs) this.finishedSlowly.emit(client, command, args, Math.round(durationUs));
    this.#announce(client, command, args, replyStart);
  }

  /** Apart, so that `#finish` stays small enough to be inlined. Otherwise its fractional times would be boxed. */
  #announce(client: Client, command: Command, args: Args, replyStart: number): void {
    (this.caller as Client).commandCount++;
    const replyBytes = client.reply.position - replyStart;
    if (replyBytes >= this.largeReplyBytes || args.byteLength + CRLF_BYTES >= this.largeRequestBytes)
      this.finishedLarge.emit(client, command, args, replyBytes);
    if (!this.finished.isHeard) return;
    this.lastReplyBytes = replyBytes;
    this.finished.emit(client, command, args);
  }
}
