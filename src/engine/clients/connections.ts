import { Signal } from '../../keyspace/signal.ts';
import type { Args } from '../../protocol/args.ts';
import type { Dispatcher } from '../dispatch/dispatcher.ts';
import type { Executor } from '../dispatch/executor.ts';
import type { Log, Timer, Transport } from '../host.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { excerpt } from '../reporting/excerpt.ts';
import type { Stats } from '../reporting/stats.ts';
import type { TurnMeter } from '../reporting/turn-meter.ts';
import type { Client, ClientKind } from './client.ts';
import { Connection } from './connection.ts';
import { Inbox } from './inbox.ts';
import type { LookAhead } from './look-ahead.ts';
import type { OutputLimits } from './output-limit.ts';
import { SendQueue } from './send-queue.ts';

/** The settings of the same names fill these in. */
export class ClientLimits {
  maxClients = 0;
  maxBulkBytes = 0;
  maxQueryBytes = 0;
}

export interface ConnectionsParts {
  readonly dispatcher: Dispatcher;
  readonly executor: Executor;
  readonly stats: Stats;
  readonly limits: ClientLimits;
  readonly lookAhead: LookAhead;
  readonly heap: HeapBudget;
  readonly turns: TurnMeter;
  readonly timer: Timer;
  readonly log: Log;
  createClient(kind: ClientKind): Client;
}

/** What a connection, its client and its socket take of the JavaScript heap. */
const CONNECTION_HEAP_BYTES = 6 * 1024;
/** This many may connect however full the heap is, so that somebody can put that right. */
const ASSURED_CLIENTS = 256;
const MAX_LOGGED_NAME_BYTES = 1024;

const UNLIMITED = { hardBytes: 0, softBytes: 0, softSeconds: 0 };

/** The connected clients of one server, and what their connections share. */
export class Connections {
  /** By client ID, oldest first. */
  readonly byId = new Map<number, Connection>();
  /** A client has connected. A listener may turn it away with an error and `end()`. */
  readonly opened = new Signal<Client>();
  /** A client is leaving or has sent RESET: features drop what they keep for it. It may come more than once. */
  readonly clientReset = new Signal<Client>();
  /** A client's command has been read, and is about to be dispatched for the first time. */
  readonly requestRead = new Signal<Client, Args>();
  readonly inbox: Inbox;
  /** `clientBytes` was brought up to date at a moment when connections may be closed. */
  readonly buffersCounted = new Signal();
  readonly sendQueue: SendQueue;
  readonly dispatcher: Dispatcher;
  readonly executor: Executor;
  readonly stats: Stats;
  readonly limits: ClientLimits;
  readonly lookAhead: LookAhead;
  readonly log: Log;
  readonly timer: Timer;
  outputLimits: OutputLimits = { normal: UNLIMITED, replica: UNLIMITED, pubsub: UNLIMITED };
  /** Data time as of the server's last tick, which is exact enough for idle times. */
  tickMs = 0;
  /** The memory of all clients but replicas, each as of its last `countMemory`. */
  clientBytes = 0;
  /** The same with what they have announced. Only `maxmemory-clients` counts that: a promise must not evict keys. */
  claimedBytes = 0;
  /** Whether a reply buffer that is far larger than its recent peak is given up. */
  trimsReplyBuffers = true;
  /** How long that peak counts at least. */
  replyPeakLifeMs = 0;
  /** Sockets that are no clients, or not yet, and count towards `maxclients` all the same: TLS handshakes, say. */
  otherSocketCount = 0;
  readonly #heap: HeapBudget;
  readonly #createClient: (kind: ClientKind) => Client;
  readonly #parked = new Set<Connection>();
  readonly #resumable = new Set<Connection>();

  constructor({
    dispatcher,
    executor,
    stats,
    limits,
    lookAhead,
    heap,
    turns,
    timer,
    log,
    createClient,
  }: ConnectionsParts) {
    this.sendQueue = new SendQueue(timer, turns, () => this.inbox.run());
    this.inbox = new Inbox(lookAhead, this.sendQueue, executor);
    this.dispatcher = dispatcher;
    this.executor = executor;
    this.stats = stats;
    this.limits = limits;
    this.lookAhead = lookAhead;
    this.log = log;
    this.timer = timer;
    this.#heap = heap;
    this.#createClient = createClient;
    this.#resumeLater = () => timer.soon(this.#resumeAll);
    dispatcher.reopened.listen(() => {
      if (this.#parked.size === 0) return;
      for (const connection of this.#parked) this.resumeSoon(connection);
      this.#parked.clear();
    });
  }

  /** Whether another socket would be one too many, for `maxclients` or for the heap. */
  get isFull(): boolean {
    const count = this.byId.size + this.otherSocketCount;
    return count >= this.limits.maxClients || (count >= ASSURED_CLIENTS && !this.#heap.canClaim(CONNECTION_HEAP_BYTES));
  }

  accept(transport: Transport): Connection {
    const connection = this.#open(transport, 'normal');
    const { client } = connection;
    if (transport.kind !== 'memory' && this.isFull) {
      this.stats.counters.connectionsRejected++;
      client.reply.error('ERR max number of clients reached');
      connection.end();
      return connection;
    }
    this.byId.set(client.id, connection);
    this.stats.counters.connectionsReceived++;
    this.opened.emit(client);
    return connection;
  }

  /** Takes the connection that this server has made to its master. No limit or login applies to it. */
  adoptMaster(transport: Transport): Connection {
    const connection = this.#open(transport, 'master');
    this.byId.set(connection.client.id, connection);
    return connection;
  }

  /** Names a client in the log. */
  describe({ id, name, connection }: Client): string {
    return `id=${id} addr=${connection?.transport.remoteAddress} laddr=${connection?.transport.localAddress} name=${excerpt(name, MAX_LOGGED_NAME_BYTES)}`;
  }

  closeAll(): void {
    for (const connection of this.byId.values()) connection.close();
  }

  // For the connections.

  /** Has a connection's waiting input run, once the code that is running now has returned. */
  resumeSoon(connection: Connection): void {
    connection.sendSoon();
    if (this.#resumable.size === 0) this.#resumeLater();
    this.#resumable.add(connection);
  }

  /** Resumes a connection once the hold on the engine allows. */
  park(connection: Connection): void {
    this.#parked.add(connection);
  }

  closeFor(connection: Connection, reason: string): void {
    this.log('warning', `Client ${this.describe(connection.client)} ${reason}`);
    connection.close();
  }

  dismiss(client: Client): void {
    this.clientReset.emit(client);
  }

  forget(connection: Connection): void {
    this.byId.delete(connection.client.id);
    this.#parked.delete(connection);
    this.#heap.release(CONNECTION_HEAP_BYTES);
    connection.client.labels.clear();
  }

  #open(transport: Transport, kind: ClientKind): Connection {
    const client = this.#createClient(kind);
    this.#heap.claimUnchecked(CONNECTION_HEAP_BYTES);
    client.connection = new Connection(client, transport, this);
    return client.connection;
  }

  readonly #resumeLater: () => void;

  readonly #resumeAll = (): void => {
    const connections = [...this.#resumable];
    this.#resumable.clear();
    for (const connection of connections) connection.resume();
  };
}
