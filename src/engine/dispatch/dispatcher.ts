import type { Gate } from '../../keyspace/gate.ts';
import { Signal } from '../../keyspace/signal.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import type { Blocking } from '../blocking/blocking.ts';
import type { Client } from '../clients/client.ts';
import type { Effects } from '../effects/effects.ts';
import type { Log, Timer } from '../host.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import type { Command, Hold } from './command.ts';
import type { CommandTable } from './command-table.ts';
import type { Executor } from './executor.ts';
import { type Guards, POSTPONED, type Verdict } from './guards.ts';
import type { RunTime } from './run-time.ts';

export interface DispatcherParts {
  readonly commands: CommandTable;
  readonly guards: Guards;
  readonly executor: Executor;
  readonly gate: Gate;
  readonly effects: Effects;
  readonly blocking: Blocking;
  readonly heap: HeapBudget;
  readonly time: RunTime;
  readonly timer: Timer;
  readonly log: Log;
}

/** A command that holds the engine across turns of the loop. */
interface Holding {
  readonly client: Client;
  readonly command: Command;
  readonly hold: Hold;
  readonly mutedFrom: number;
  /** What other clients are told meanwhile. Without it they wait. */
  busyError: string | undefined;
}

const NOT_MUTED = -1;
/** A client acts on these, so EXEC gives them as they are. */
const REDIRECTION = /^(MOVED|ASK|REDIRECT|TRYAGAIN|CROSSSLOT|CLUSTERDOWN) /;

/**
 * The pipeline that every request passes: lookup, arity, guards, the MULTI queue, execution, and then
 * what follows a whole command, script or transaction: its effects leave and blocked clients are served.
 */
export class Dispatcher {
  /** A whole command, script or transaction has ended, or a change that the server made itself. */
  readonly settled = new Signal();
  /** Clients that a hold kept waiting may go on. */
  readonly reopened = new Signal();
  /** A transaction was refused at EXEC, and is over. */
  readonly transactionAborted = new Signal<Client>();
  readonly #parts: DispatcherParts;
  #holding: Holding | undefined = undefined;

  constructor(parts: DispatcherParts) {
    this.#parts = parts;
  }

  /** While this is set, nothing else may touch the keyspace. */
  get isHeld(): boolean {
    return this.#holding !== undefined;
  }

  /** What clients are told during a hold, if they are answered at all. */
  get busyError(): string | undefined {
    return this.#holding?.busyError;
  }

  /** Whether a hold keeps this client's commands waiting. */
  excludes(client: Client): boolean {
    const holding = this.#holding;
    return (
      holding !== undefined &&
      (holding.busyError === undefined || holding.client === client || client.kind === 'master')
    );
  }

  /** For the command that holds the engine: other clients get this error from now on, except for `allow_busy` commands. */
  answerOthersWith(busyError: string | undefined): void {
    if (!this.#holding) return;
    this.#holding.busyError = busyError;
    if (busyError !== undefined) this.#parts.time.followClock();
    this.reopened.emit();
  }

  dispatch(client: Client, args: Args, command = this.#parts.commands.lookup(args)): void {
    client.command = command;
    const verdict = command ? this.#admit(client, command, args) : this.#refuseUnknown(client, args);
    // Set only now, so that the pushes which a guard causes, as by evicting a key, precede the reply.
    client.isRunning = true;
    const mutedFrom = client.isMuted ? client.reply.position : NOT_MUTED;
    if (!command || verdict !== undefined) {
      if (typeof verdict === 'string') this.#reject(client, command, verdict);
    } else if (client.transaction && !command.has('unqueued')) {
      client.transaction.add(command, args);
      client.reply.status('QUEUED');
    } else {
      const hold = this.#parts.executor.execute(client, command, args);
      if (hold) return this.#startHolding({ client, command, hold, mutedFrom, busyError: undefined }, args);
    }
    this.#conclude(client, command, mutedFrom);
  }

  /** Ends a change that no command made, such as an expiry or an eviction. */
  readonly settle = (atomically = true): void => {
    const { executor, gate, effects, heap, time } = this.#parts;
    if (executor.depth > 0) return;
    gate.openValues.clear();
    effects.commit(atomically);
    time.thaw();
    heap.commandEnded();
    this.settled.emit();
  };

  /** Serves the clients that wait for keys which have changed. */
  serveBlockedClients(): void {
    const { blocking, executor } = this.#parts;
    if (blocking.hasReadyKeys && executor.depth === 0) blocking.serveReadyKeys(this.#retry);
  }

  /** Abandons a hold, when the server closes. */
  close(): void {
    const holding = this.#holding;
    this.#holding = undefined;
    holding?.hold.return();
  }

  #admit(client: Client, command: Command, args: Args): Verdict {
    if (!command.accepts(args.count)) return wrongArity(command.name).message;
    const { guards } = this.#parts;
    const verdict =
      command.protection?.(client) ?? (guards.isEmpty ? undefined : this.#askGuards(client, command, args));
    if (verdict !== undefined) return verdict;
    if (client.transaction && command.has('no_multi')) return 'ERR Command not allowed inside a transaction';
    return this.#holding && !command.has('allow_busy') ? this.#holding.busyError : undefined;
  }

  #askGuards(client: Client, command: Command, args: Args): Verdict {
    try {
      return this.#parts.guards.check(client, command, args);
    } catch (error) {
      // Such as an argument that is too long for the string which a guard makes of it.
      if (error instanceof CommandError) return error.message;
      throw error;
    }
  }

  #refuseUnknown(client: Client, args: Args): Verdict {
    // A web page can make a browser post lines to this port. Those two come before any that the page chooses.
    if (!client.connection || !(args.is(0, 'post') || args.is(0, 'host:')))
      return this.#parts.commands.describeUnknown(args);
    this.#parts.log(
      'warning',
      `Possible SECURITY ATTACK detected: an HTTP request from ${client.connection.transport.remoteAddress}. Connection aborted.`,
    );
    client.connection.close();
    return POSTPONED;
  }

  #reject(client: Client, command: Command | undefined, error: string): void {
    if (command) command.stats.rejectedCalls++;
    if (client.transaction) client.transaction.isAborted = true;
    if (command?.name !== 'exec') return client.reply.error(error);
    this.transactionAborted.emit(client);
    if (REDIRECTION.test(error)) return client.reply.error(error);
    client.reply.error(`EXECABORT Transaction discarded because of: ${error.replace(/^ERR /, '')}`);
  }

  #conclude(client: Client, command: Command | undefined, mutedFrom: number): void {
    if (mutedFrom !== NOT_MUTED && client.isMuted) client.reply.rewind(mutedFrom);
    if (!client.wait || this.#parts.blocking.isServing(client)) client.countReply();
    client.finishRunning();
    client.connection?.peer?.commandEnded();
    const { effects } = this.#parts;
    const { commitCount } = effects;
    // Keys that a walk finds expired have nothing to do with each other, and may lie in different slots.
    this.settle(!command?.touchesArbitraryKeys);
    // A read that found a key expired has acknowledged nothing.
    if (effects.commitCount !== commitCount && !command?.isReadOnly) client.lastCommit = effects.commitCount;
    this.serveBlockedClients();
  }

  readonly #retry = (client: Client, args: Args): void => {
    this.#parts.executor.startTiming();
    this.dispatch(client, args);
  };

  #startHolding(holding: Holding, args: Args): void {
    this.#holding = holding;
    this.#advance(holding, () => holding.hold.next());
    if (this.#holding === holding) args.own();
  }

  #advance(holding: Holding, resume: () => IteratorResult<Promise<unknown> | undefined, void>): void {
    if (this.#holding !== holding) return;
    const { hold } = holding;
    const { done, value } = resume();
    // Resuming through the timer keeps a throw from becoming a rejected promise that nobody sees.
    const later = (next: typeof resume): void =>
      this.#parts.timer.soon(() => {
        this.#advance(holding, next);
        if (this.#holding !== holding) holding.client.connection?.resumeSoon();
      });
    if (!done) {
      if (!value) return later(() => hold.next());
      value.then(
        (result) => later(() => hold.next(result)),
        (error) => later(() => hold.throw(error)),
      );
      return;
    }
    this.#holding = undefined;
    this.#conclude(holding.client, holding.command, holding.mutedFrom);
    this.reopened.emit();
  }
}
