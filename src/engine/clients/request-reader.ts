import type { Args } from '../../protocol/args.ts';
import type { Block } from '../../protocol/block.ts';
import { MAX_BUFFER_BYTES } from '../../protocol/byte-buffer.ts';
import { INCOMPLETE, ProtocolError } from '../../protocol/request-parser.ts';
import type { Command } from '../dispatch/command.ts';
import type { Client } from './client.ts';
import type { Connection } from './connection.ts';
import type { Connections } from './connections.ts';
import { QueryBuffer } from './query-buffer.ts';

const MAX_UNAUTHENTICATED_QUERY_BYTES = 1024 * 1024;
/** A backlog runs for so many bytes or so long in one turn of the loop, and then lets other clients in. */
const BACKLOG_SLICE_BYTES = 64 * 1024;
const BACKLOG_SLICE_MS = 5;
const MASTER_LIMITS = { maxBulkBytes: MAX_BUFFER_BYTES };

/** Turns one connection's bytes into dispatched commands, in order, and keeps those that have to wait. */
export class RequestReader {
  query: QueryBuffer | undefined = undefined;
  /** It has stopped in the middle of a backlog, and goes on in the next turn. */
  hasYielded = false;
  readonly #connection: Connection;
  readonly #client: Client;
  readonly #hub: Connections;
  /** A command that a guard put off, to be dispatched before any other. */
  #postponed: Args | undefined = undefined;

  constructor(connection: Connection, hub: Connections) {
    this.#connection = connection;
    this.#client = connection.client;
    this.#hub = hub;
  }

  get unparsedBytes(): number {
    return this.query === undefined ? 0 : this.query.unparsedBytes;
  }

  /** Runs what it can of borrowed bytes, and keeps the rest. The look-ahead is closed, or open on this block. */
  take(block: Block, start: number, end: number): void {
    const hasBacklog = this.unparsedBytes > 0 || this.#postponed !== undefined;
    const rest = hasBacklog ? start : this.#run(block, start, end, end);
    if (rest === end || this.#connection.state !== 'open' || this.#enforceQueryLimit(end - rest)) return;
    this.#openQuery().append(block, rest, end);
    this.#connection.reportMemory();
    if (hasBacklog) this.resume(end - rest);
  }

  /** Runs a slice of what has been waiting, and at least as much as has just arrived, so that the backlog never grows. */
  resume(arrivedBytes = 0): void {
    const { executor, lookAhead, timer } = this.#hub;
    if (this.#postponed && this.#connection.canRun()) {
      const args = this.#postponed;
      this.#postponed = undefined;
      executor.startTiming();
      this.#dispatch(args, undefined);
    }
    const { query } = this;
    if (!query) return;
    lookAhead.close();
    const { block, length } = query.bytes;
    const deadlineMs = timer.nowMs() + BACKLOG_SLICE_MS;
    const dueEnd = Math.min(length, query.start + arrivedBytes);
    const sliceEnd = Math.min(length, dueEnd + BACKLOG_SLICE_BYTES);
    let at = this.#run(block, query.start, length, dueEnd);
    let isStuck = at < dueEnd;
    while (!isStuck && at < sliceEnd && executor.startedAtMs < deadlineMs) {
      const next = this.#run(block, at, length, at + 1);
      isStuck = next === at;
      at = next;
    }
    lookAhead.close();
    query.advanceTo(at);
    this.hasYielded = !isStuck && at < length;
    if (this.hasYielded) this.#connection.resumeSoon();
  }

  /** Keeps a command to dispatch again once the client is released. */
  postpone(args: Args): void {
    this.#postponed = args.copy();
  }

  /** Gives up buffer space that has not been needed since the last call. */
  trim(): void {
    if (this.query?.isWasted()) this.query = undefined;
    else if (this.unparsedBytes === 0) this.query?.parser.forget();
  }

  /** Dispatches the whole frames of a range that start before `stop`, while the client can run. Returns where it stopped. */
  #run(block: Block, start: number, end: number, stop: number): number {
    const connection = this.#connection;
    const { lookAhead, requestRead } = this.#hub;
    const { isHeard } = requestRead;
    let at = start;
    while (at < stop && connection.canRun()) {
      const plainEnd = this.#takePlainFrame(block, at, end);
      const frameEnd = plainEnd === INCOMPLETE ? this.#parse(block, at, end) : plainEnd;
      if (frameEnd === INCOMPLETE) break;
      connection.peer?.frameRead(block, at, frameEnd);
      at = frameEnd;
      if (plainEnd === INCOMPLETE) {
        this.#dispatchParsed();
      } else {
        if (isHeard) requestRead.emit(this.#client, lookAhead.args);
        this.#dispatch(lookAhead.args, lookAhead.command);
        if (this.#client.isRunning) lookAhead.giveUpArgs();
      }
    }
    return at;
  }

  /** Before AUTH the limits are tighter, and only the parser knows them. */
  #takePlainFrame(block: Block, at: number, end: number): number {
    if (!this.#client.isAuthenticated || this.query?.parser.isInFrame) return INCOMPLETE;
    const { lookAhead, executor } = this.#hub;
    if (!lookAhead.reaches(at)) {
      lookAhead.open(block);
      lookAhead.read(at, end, this.#client.db.keys);
      lookAhead.prefetch();
      executor.startTiming();
    }
    return lookAhead.take(at);
  }

  #parse(block: Block, start: number, end: number): number {
    try {
      return this.#openQuery().parser.parse(block, start, end, this.#client.isAuthenticated);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#hub.log('verbose', `Protocol error (${error.message}) from client: ${this.#hub.describe(this.#client)}`);
      this.#client.reply.error(`ERR Protocol error: ${error.message}`);
      this.#connection.end();
      return INCOMPLETE;
    }
  }

  #dispatchParsed(): void {
    const { args } = this.#openQuery().parser;
    if (args.count === 0) return;
    this.#hub.requestRead.emit(this.#client, args);
    this.#hub.executor.startTiming();
    this.#dispatch(args, undefined);
  }

  #dispatch(args: Args, command: Command | undefined): void {
    const client = this.#client;
    const connection = this.#connection;
    this.#hub.dispatcher.dispatch(client, args, command);
    connection.sendSoon();
    if (client.isRunning) return;
    if (client.reply.overflowed && connection.state !== 'closed') connection.enforceOutputLimit();
    else if (client.transaction) this.#enforceQueryLimit(0);
  }

  #openQuery(): QueryBuffer {
    this.query ??= new QueryBuffer(this.#client.kind === 'master' ? MASTER_LIMITS : this.#hub.limits);
    return this.query;
  }

  /** Closes the connection if its input would be past the limit, and returns whether it did. */
  #enforceQueryLimit(newBytes: number): boolean {
    const { isAuthenticated, kind, transaction } = this.#client;
    const { query } = this;
    const heldBytes = this.unparsedBytes + newBytes + (query?.parser.heldBytes ?? 0) + (transaction?.heldBytes ?? 0);
    const limitBytes = isAuthenticated ? this.#hub.limits.maxQueryBytes : MAX_UNAUTHENTICATED_QUERY_BYTES;
    const isWithin = heldBytes <= limitBytes || kind === 'master';
    if (isWithin && (query?.bytes.length ?? 0) + newBytes <= MAX_BUFFER_BYTES) return false;
    this.#hub.stats.counters.queryLimitDisconnections++;
    this.#hub.closeFor(this.#connection, 'closed for reaching max query buffer length.');
    return true;
  }
}
