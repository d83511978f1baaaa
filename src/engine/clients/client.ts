import type { Database } from '../../keyspace/database.ts';
import { Args } from '../../protocol/args.ts';
import { Reply } from '../../protocol/reply.ts';
import type { User } from '../acl/user.ts';
import type { Wait } from '../blocking/blocking.ts';
import type { Call, CallServices } from '../dispatch/call.ts';
import type { Command } from '../dispatch/command.ts';
import { anyCalled, type Transaction } from '../transactions/transaction.ts';
import { ClientLabels } from './client-labels.ts';
import type { Connection } from './connection.ts';

/** Who is calling. Commands from a 'master' or a 'loader' were accepted elsewhere, and must be obeyed. */
export type ClientKind = 'normal' | 'replica' | 'master' | 'script' | 'loader';

/** About what the objects around one followed name take. */
const INTEREST_OVERHEAD_BYTES = 512;

export const NO_SLOT = -1;
export const ANY_SLOT = -2;

/** The state that commands see and change for one caller. Its bytes come and go through a Connection. */
export class Client {
  readonly id: number;
  readonly reply: Reply;
  readonly call: Call;
  readonly createdAtMs: number;
  kind: ClientKind;
  db: Database;
  /** A script or a loader has none. */
  connection: Connection | undefined = undefined;
  readonly labels: ClientLabels;
  isAuthenticated = true;
  /** Whose permissions it has. Without one it may do everything; a script takes that of its caller. */
  user: User | undefined = undefined;
  /** Replies to its commands are dropped. */
  isMuted = false;
  /** While above 0, it is muted only until that many more requests have ended. */
  repliesToSkip = 0;
  /** It receives every command that the server runs. */
  isMonitor = false;
  /** It is never closed to make room. */
  isNoEvict = false;
  /** Its commands leave keys' access times alone. */
  isNoTouch = false;
  /** In a cluster: the slot of its request's keys. A script is held to one, unless it has ANY_SLOT. */
  slot = NO_SLOT;
  /** How many of its requests have had their reply, a whole transaction counting as one. */
  requestsEnded = 0;
  /** The commands that it has run, with those of its transactions and scripts. */
  commandCount = 0;
  /** Which of its commands a standalone replica answers with REDIRECT, as CLIENT CAPA and READONLY have chosen. */
  redirects: 'none' | 'writes' | 'all' = 'none';
  /** Channels, patterns and shard channels together. */
  subscriptionCount = 0;
  /** About what its subscriptions, watched keys and tracking prefixes take. */
  interestBytes = 0;
  /** The command it runs or last ran. */
  command: Command | undefined = undefined;
  /** Set between MULTI and the end of EXEC. */
  transaction: Transaction | undefined = undefined;
  /** Set while it is blocked. */
  wait: Wait | undefined = undefined;
  /** What the command that blocked has cost so far, which counts only if it comes to an end. */
  blockedCallUs = 0;
  /** The `Effects.commitCount` just after its last write. */
  lastCommit = 0;
  /** Whether one of its commands is running. */
  isRunning = false;
  /** Pushes that were held back until that command has replied. */
  #heldPushes: Reply | undefined = undefined;

  constructor(id: number, kind: ClientKind, db: Database, reply: Reply, services: CallServices, nowMs: number) {
    const { effects, blocking, heap, time, random, limits } = services;
    this.id = id;
    this.kind = kind;
    this.db = db;
    this.reply = reply;
    this.createdAtMs = nowMs;
    this.labels = new ClientLabels(heap);
    this.call = { args: new Args(), db, reply, client: this, effects, blocking, heap, time, random, limits };
  }

  get name(): string {
    return this.labels.get('name');
  }

  get mustBeObeyed(): boolean {
    return this.kind === 'master' || this.kind === 'loader';
  }

  /** Inside a transaction or a script, a blocking command answers at once instead. */
  get canBlock(): boolean {
    return this.kind === 'normal' && this.transaction === undefined;
  }

  /** Whether a test holds for a command or, if that is EXEC, for any in the queue. */
  wouldRun(command: Command, test: (command: Command) => boolean): boolean {
    if (test(command)) return true;
    if (command.name !== 'exec' || !this.transaction) return false;
    return anyCalled(this.transaction, test);
  }

  /** Where to write a message that answers no command. It never lands in the middle of a reply. */
  outOfBand(): Reply {
    this.connection?.pushSoon();
    if (!this.isRunning) return this.reply;
    this.#heldPushes ??= new Reply();
    this.#heldPushes.protocol = this.reply.protocol;
    return this.#heldPushes;
  }

  /** Accounts for a channel, key or prefix that it starts (1) or ceases (-1) to follow. */
  countInterest(nameBytes: number, change: 1 | -1): void {
    this.interestBytes += (nameBytes + INTEREST_OVERHEAD_BYTES) * change;
  }

  /** A request has had its reply, or would have if the client were not muted. */
  countReply(): void {
    if (!this.transaction) this.requestsEnded++;
    if (this.repliesToSkip > 0 && --this.repliesToSkip === 0) this.isMuted = false;
  }

  /** For the dispatcher, once the running command has replied. */
  finishRunning(): void {
    this.isRunning = false;
    if (!this.#heldPushes) return;
    this.reply.encoded(this.#heldPushes.buffer.contents());
    this.#heldPushes = undefined;
  }
}
