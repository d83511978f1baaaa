import type { Database } from '../../keyspace/database.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import { Signal } from '../../keyspace/signal.ts';
import type { Args } from '../../protocol/args.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ValueType } from '../../values/value-type.ts';
import type { Client } from '../clients/client.ts';
import type { Clock, Timer } from '../host.ts';
import { interestHeapBytes, type KeyInterest, KeyMap } from '../key-map.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { type Deadline, Deadlines } from './deadlines.ts';

/** Why a client is blocked. It is plain data: no handler is ever suspended. */
export interface Wait {
  /** In data time; 0 waits for ever. */
  readonly timeoutMs: number;
  /** Answers a wait that timed out. One without it is not subject to CLIENT UNBLOCK either. */
  onTimeout?(reply: Reply): void;
  /** Called however the wait ends. */
  onEnd?(): void;
}

export type DueCheck = (db: Database, key: Slice) => boolean;

export interface KeyWait {
  readonly keys: readonly Slice[];
  /** The command runs again once one of the keys holds this type. */
  readonly type: ValueType;
  /** 0 waits for ever. */
  readonly timeoutMs: number;
  /** What to run then. It is copied. */
  readonly args: Args;
  /** Also runs it again when a key is deleted or changes type. */
  readonly wakesOnDelete?: boolean;
  /** For a command that time alone can satisfy: is asked for each key by `checkDueKeys`. */
  readonly isDue?: DueCheck;
  /** Answers when the time is up. By default that is a null array. */
  readonly onTimeout?: Wait['onTimeout'];
}

export interface KeyWaiter {
  readonly client: Client;
  readonly type: ValueType;
  readonly args: Args;
  readonly wakesOnDelete: boolean;
  /** Set when its command, run again, found nothing and asked to wait once more. */
  waitsOn: boolean;
}

const MAX_TIMER_MS = 60_000;

/** Blocked clients: their timeouts, and the keys that they wait for, served in order of arrival. */
export class Blocking {
  /** A wait ended by its timeout or with an error, so its command never ran to an end. */
  readonly abandoned = new Signal<Client, boolean>();
  readonly keys: KeyMap<KeyWaiter>;
  /** While data is loaded, ready keys are only noted. */
  isResting = false;
  readonly #keyspace: Keyspace;
  readonly #clock: Clock;
  readonly #timer: Timer;
  readonly #heap: HeapBudget;
  readonly #blocked = new Map<Client, Deadline<Client> | undefined>();
  readonly #deadlines = new Deadlines<Client>();
  readonly #ready = new Set<KeyInterest<KeyWaiter>>();
  readonly #dueChecks = new Map<readonly KeyInterest<KeyWaiter>[], DueCheck>();
  #retrying: KeyWaiter | undefined = undefined;
  #deleteWaiterCount = 0;
  #alarm: { readonly atMs: number; readonly cancel: () => void } | undefined = undefined;

  constructor(keyspace: Keyspace, clock: Clock, timer: Timer, heap: HeapBudget) {
    this.keys = new KeyMap(keyspace.gate.store.hasher, heap);
    this.#heap = heap;
    this.#keyspace = keyspace;
    this.#clock = clock;
    this.#timer = timer;
    keyspace.gate.databaseReplaced.listen((dbIndex) => {
      for (const interest of this.keys.all()) if (interest.dbIndex === dbIndex) this.#ready.add(interest);
    });
  }

  get clients(): Iterable<Client> {
    return this.#blocked.keys();
  }

  get clientCount(): number {
    return this.#blocked.size;
  }

  get timedClientCount(): number {
    return this.#deadlines.size;
  }

  /** How many keys have a waiter who wants to hear of their deletion. */
  countKeysAwaitingDeletion(): number {
    let count = 0;
    if (this.#deleteWaiterCount === 0) return 0;
    for (const { members } of this.keys.all()) if ([...members].some((waiter) => waiter.wakesOnDelete)) count++;
    return count;
  }

  get hasReadyKeys(): boolean {
    return this.#ready.size > 0 && !this.isResting;
  }

  /** Blocks the running command's client until a key is ready, or answers with a null array at once if it cannot block. */
  waitForKeys(client: Client, wait: KeyWait): void {
    const { keys, type, timeoutMs, args, wakesOnDelete = false, isDue, onTimeout } = wait;
    if (!client.canBlock) return client.reply.nullArray();
    if (this.#retrying?.client === client) {
      // It keeps its deadline and its place in every queue.
      this.#retrying.waitsOn = true;
      return;
    }
    this.#heap.requireRoom(keys.reduce((bytes, key) => bytes + interestHeapBytes(key.length), 0));
    const waiter: KeyWaiter = { client, type, args: args.copy(), wakesOnDelete, waitsOn: false };
    const interests = keys.map((key) => this.keys.add(client.db.index, key, waiter));
    const { keyChanged } = this.#keyspace.gate;
    keyChanged.listen(this.markReady);
    if (wakesOnDelete) this.#deleteWaiterCount++;
    if (isDue) this.#dueChecks.set(interests, isDue);
    this.suspend(client, {
      timeoutMs,
      onTimeout: onTimeout ?? ((reply) => reply.nullArray()),
      onEnd: () => {
        if (wakesOnDelete) this.#deleteWaiterCount--;
        this.#dueChecks.delete(interests);
        for (const interest of interests) this.keys.remove(interest, waiter);
        if (this.keys.size === 0) keyChanged.unlisten(this.markReady);
      },
    });
  }

  /** Stops running a client's commands until `release`. */
  suspend(client: Client, wait: Wait): void {
    // A guard may postpone a blocked command as it runs again, which ends its wait for keys.
    this.#endWait(client);
    client.wait = wait;
    const deadline = wait.timeoutMs > 0 ? this.#deadlines.add(this.#clock.nowMs() + wait.timeoutMs, client) : undefined;
    this.#blocked.set(client, deadline);
    this.#setAlarm();
  }

  /** Ends a client's wait, if it has one. Its further commands run soon. */
  release(client: Client): void {
    if (!client.wait) return;
    this.#endWait(client);
    client.connection?.resumeSoon();
  }

  /** Ends a wait as if it had timed out, or with an error. */
  abandon(client: Client, error?: string): void {
    const start = client.reply.position;
    if (error === undefined) client.wait?.onTimeout?.(client.reply);
    else client.reply.error(error);
    if (client.isMuted) client.reply.rewind(start);
    client.countReply();
    this.release(client);
    this.abandoned.emit(client, error !== undefined);
  }

  /** Times out the clients whose deadline has passed. */
  readonly expire = (): void => {
    const nowMs = this.#clock.nowMs();
    for (let next = this.#deadlines.earliest; next && next.atMs <= nowMs; next = this.#deadlines.earliest) {
      this.abandon(next.item);
    }
    this.#setAlarm();
  };

  /** Has those waiters run again whose `isDue` says so. */
  readonly checkDueKeys = (): void => {
    for (const [interests, isDue] of this.#dueChecks) {
      for (const interest of interests)
        if (isDue(this.#keyspace.databases[interest.dbIndex], interest.key)) this.#ready.add(interest);
    }
  };

  /** Whether this client's blocked command is being run again, and has not asked to go on waiting. */
  isServing(client: Client): boolean {
    return this.#retrying?.client === client && !this.#retrying.waitsOn;
  }

  /** Has the commands that wait for ready keys run again, and those that their own changes make ready. */
  serveReadyKeys(run: (client: Client, args: Args) => void): void {
    if (this.#retrying) return;
    for (const interest of this.#ready) {
      this.#ready.delete(interest);
      const db = this.#keyspace.databases[interest.dbIndex];
      for (const waiter of interest.members) {
        if (!waiter.wakesOnDelete && !db.holds(interest.key, waiter.type)) continue;
        waiter.waitsOn = false;
        this.#retrying = waiter;
        run(waiter.client, waiter.args);
        this.#retrying = undefined;
        if (!waiter.waitsOn) this.release(waiter.client);
        // Its last element is taken, and waking the thousands who may wait behind would find nothing.
        if (this.#deleteWaiterCount === 0 && !db.holds(interest.key)) {
          this.#ready.delete(interest);
          break;
        }
      }
    }
  }

  close(): void {
    this.#alarm?.cancel();
  }

  #endWait(client: Client): void {
    const { wait } = client;
    if (!wait) return;
    const deadline = this.#blocked.get(client);
    if (deadline) this.#deadlines.remove(deadline);
    this.#blocked.delete(client);
    client.wait = undefined;
    wait.onEnd?.();
    // Whatever it waits for next is not for `serveReadyKeys` to end.
    if (this.#retrying?.client === client) this.#retrying.waitsOn = true;
  }

  /** Has those who wait for a key run again. Every change that watchers hear of does so by itself. */
  readonly markReady = (dbIndex: number, key: Slice, keyHash: number): void => {
    const interest = this.keys.find(dbIndex, key, keyHash);
    if (interest) this.#ready.add(interest);
  };

  #setAlarm(): void {
    const atMs = this.#deadlines.earliest?.atMs;
    if (atMs === undefined || (this.#alarm && this.#alarm.atMs <= atMs)) return;
    this.#alarm?.cancel();
    const cancel = this.#timer.after(Math.min(atMs - this.#clock.nowMs(), MAX_TIMER_MS), () => {
      this.#alarm = undefined;
      this.expire();
    });
    this.#alarm = { atMs, cancel };
  }
}
