import type { Gate } from '../../keyspace/gate.ts';
import type { Args } from '../../protocol/args.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Background } from '../background.ts';
import type { Client } from '../clients/client.ts';
import type { Connections } from '../clients/connections.ts';
import type { Command } from '../dispatch/command.ts';
import type { Dispatcher } from '../dispatch/dispatcher.ts';
import type { Executor } from '../dispatch/executor.ts';
import type { Guard, Guards } from '../dispatch/guards.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { Broadcasts } from './broadcasts.ts';
import { entryOf, ReadTable } from './read-table.ts';
import { type KeyName, Tracker } from './tracker.ts';

export interface TrackingParts {
  readonly gate: Gate;
  readonly connections: Connections;
  readonly dispatcher: Dispatcher;
  readonly executor: Executor;
  readonly guards: Guards;
  readonly background: Background;
  readonly heap: HeapBudget;
}

const EVICTIONS_PER_STEP = 100;

/** Client-side caching: remembers what clients have read, and tells them when it changes. */
export class Tracking {
  /** By client ID. */
  readonly trackers = new Map<number, Tracker>();
  readonly reads: ReadTable;
  readonly broadcasts: Broadcasts;
  /** Those whose CLIENT CACHING applies to their next command or transaction. */
  readonly excepted = new Set<Tracker>();
  readonly #parts: TrackingParts;
  /** The change that comes next is an expiry or an eviction, which no client made. */
  #isDropping = false;

  constructor(parts: TrackingParts) {
    this.#parts = parts;
    this.reads = new ReadTable(parts.heap);
    this.broadcasts = new Broadcasts(parts.heap, this.#send);
    parts.connections.clientReset.listen(this.stop);
    parts.gate.flushed.listen(this.#onFlush);
    parts.background.tick.listen(() => {
      this.reads.trim();
      if (this.reads.isOverfull) parts.background.add(this.#evictSome);
    });
  }

  /** Turns tracking on for a client, if it is not on already. */
  start(client: Client): Tracker {
    const tracker = this.trackers.get(client.id) ?? new Tracker(client);
    this.trackers.set(client.id, tracker);
    this.#listenAsNeeded();
    return tracker;
  }

  readonly stop = (client: Client): void => {
    const tracker = this.trackers.get(client.id);
    if (!tracker) return;
    this.trackers.delete(client.id);
    this.excepted.delete(tracker);
    this.broadcasts.forget(tracker);
    this.#listenAsNeeded();
  };

  #listenAsNeeded(): void {
    const { gate, connections, dispatcher, executor, guards } = this.#parts;
    const isUsed = this.trackers.size > 0;
    const hearsChanges = isUsed || this.reads.keyCount > 0;
    gate.keyChanged.toggle(this.#onKeyChanged, hearsChanges);
    gate.keyDropped.toggle(this.#onKeyDropped, hearsChanges);
    executor.finished.toggle(this.#rememberReads, isUsed);
    dispatcher.settled.toggle(this.#endExceptions, isUsed);
    connections.sendQueue.beforeSend.toggle(this.broadcasts.flush, isUsed);
    guards.toggle('memory', this.#evictBeforeCommand, isUsed);
  }

  readonly #rememberReads = (_client: Client, command: Command, args: Args): void => {
    const { caller } = this.#parts.executor;
    const tracker = caller && this.trackers.get(caller.id);
    // What counts for a script is the commands that it calls, not the keys that it declares.
    if (!tracker || tracker.mode === 'bcast' || !command.has('readonly') || command.group === 'scripting') return;
    if (tracker.mode !== 'default' && this.excepted.has(tracker) !== (tracker.mode === 'optin')) return;
    for (const { index } of command.keysIn(args) ?? []) {
      while (this.reads.isOutOfRoom) this.#invalidate(this.reads.nextVictim());
      // What cannot be remembered must not be cached.
      if (!this.reads.add(args.at(index), caller.id)) this.#send(tracker, [args.at(index)]);
    }
  };

  readonly #endExceptions = (): void => {
    if (this.excepted.size === 0) return;
    for (const tracker of this.excepted) {
      const { command, transaction, wait } = tracker.client;
      if (command?.parent?.name !== 'client' && !transaction && !wait) this.excepted.delete(tracker);
    }
  };

  readonly #onKeyDropped = (): void => {
    this.#isDropping = true;
  };

  readonly #onKeyChanged = (_dbIndex: number, key: Slice): void => {
    const { executor } = this.#parts;
    const author = executor.depth > 0 && !this.#isDropping ? executor.caller : undefined;
    this.#isDropping = false;
    this.broadcasts.note(key, author);
    if (this.reads.keyCount > 0) this.#invalidate(entryOf(key), author);
  };

  readonly #onFlush = (): void => {
    for (const tracker of this.trackers.values()) this.#send(tracker, undefined);
    this.reads.clear();
    this.#listenAsNeeded();
  };

  #invalidate(entry: string, author?: Client): void {
    const taken = this.reads.take(entry);
    if (!taken) return;
    for (const id of taken.ids) {
      const tracker = this.trackers.get(id);
      if (!tracker || tracker.mode === 'bcast' || (tracker.isNoLoop && tracker.client === author)) continue;
      this.#send(tracker, [taken.name]);
    }
    if (this.trackers.size === 0 && this.reads.keyCount === 0) this.#listenAsNeeded();
  }

  readonly #send = (tracker: Tracker, keys: readonly KeyName[] | undefined): void => {
    const { client, redirectId } = tracker;
    tracker.invalidate(keys, redirectId === 0 ? client : this.#parts.connections.byId.get(redirectId)?.client);
  };

  /** A key that is no longer tracked must not stay cached, so its readers are told as if it had changed. */
  readonly #evictSome = (): boolean => {
    for (let i = 0; i < EVICTIONS_PER_STEP && this.reads.isOverfull; i++) this.#invalidate(this.reads.nextVictim());
    return this.reads.isOverfull;
  };

  /** Refuses nothing. It is a guard so as to run before the next reply starts. */
  readonly #evictBeforeCommand: Guard = () => {
    if (this.#parts.executor.depth === 0 && this.#evictSome()) this.#parts.background.add(this.#evictSome);
    return undefined;
  };
}
