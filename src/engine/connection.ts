import type { Args } from '../protocol/args.ts';
import type { Block } from '../protocol/block.ts';
import { ByteBuffer, MAX_BUFFER_BYTES } from '../protocol/byte-buffer.ts';
import { INCOMPLETE, ProtocolError, RequestParser } from '../protocol/request-parser.ts';
import type { Client } from './client.ts';
import type { Command } from './command.ts';
import type { Connections } from './connections.ts';
import type { Transport } from './host.ts';
import { MAX_GATHERED_READ_BYTES } from './inbox.ts';
import type { OutputLimit } from './output-limit.ts';
import type { PeerStream } from './peer-stream.ts';

/** Past this much unsent output, a client's commands wait until it reads. */
const BACK_PRESSURE_BYTES = 64 * 1024 * 1024;
const MAX_UNAUTHENTICATED_QUERY_BYTES = 1024 * 1024;
/** As in Redis, this much output never counts as over a limit, so a tiny limit cannot lock everyone out. */
const UNLIMITED_OUTPUT_BYTES = 16 * 1024;
/** An idle buffer of up to this size is kept. */
const KEPT_BUFFER_BYTES = 1024;
/** About what the objects of one connection and its socket take. */
const CONNECTION_BYTES = 8 * 1024;
/** Room is made for this much of an argument before it arrives, and for what may be read along with its end. */
const MAX_ANNOUNCED_BYTES = 16 * 1024 * 1024;
const READ_AHEAD_BYTES = 64 * 1024;
/** When memory is short, an empty buffer over this size is given up at once. */
const SPARE_BUFFER_BYTES = 16 * 1024;

/** 'ending' runs no more commands, and closes once its replies are sent. */
type State = 'open' | 'ending' | 'closed';

/** Turns one client's incoming bytes into dispatched commands, and hands its replies to the transport. */
export class Connection {
  readonly client: Client;
  readonly transport: Transport;
  /** Input that could not run yet: part of a frame, or commands behind one that waits. */
  readonly query = new ByteBuffer();
  state: State = 'open';
  /** In data time, as of the server's last tick. */
  lastActiveMs: number;
  /** The most that was waiting to be sent since the buffers were last trimmed. */
  peakReplyBytes = 0;
  /** For the send queue. */
  isQueued = false;
  /** Set if the other end is a master or a replica. */
  peer: PeerStream | undefined = undefined;
  readonly #hub: Connections;
  readonly #parser: RequestParser;
  /** A caller in the same process waits for nothing but its reply. */
  readonly #isGathered: boolean;
  #queryStart = 0;
  #peakQueryBytes = 0;
  /** How much of the query buffer has been written to. The rest is not resident. */
  #touchedQueryBytes = 0;
  #countedBytes = 0;
  #countedClaimBytes = 0;
  #peakReplySinceMs = 0;
  /** Reads that wait in the inbox. */
  #gatheredReads = 0;
  #isInputOver = false;
  #isPeerGone = false;
  #wasPushedTo = false;
  #overSoftLimitSinceMs: number | undefined = undefined;
  /** A command that a guard put off, to be dispatched before any other. */
  #postponed: Args | undefined = undefined;

  constructor(client: Client, transport: Transport, hub: Connections) {
    this.client = client;
    this.transport = transport;
    this.lastActiveMs = client.createdAtMs;
    this.#hub = hub;
    this.#isGathered = transport.kind !== 'memory';
    this.#parser = new RequestParser(client.kind === 'master' ? { maxBulkBytes: MAX_BUFFER_BYTES } : hub.limits);
  }

  get unparsedBytes(): number {
    return this.query.length - this.#queryStart;
  }

  get unsentBytes(): number {
    return this.client.reply.buffer.length + this.transport.unsentBytes;
  }

  /** What it, its buffers, queued commands and interests hold. */
  get memoryBytes(): number {
    const { reply, transaction, interestBytes } = this.client;
    const queryBytes = Math.min(this.query.capacity, Math.max(this.#touchedQueryBytes, KEPT_BUFFER_BYTES));
    const inputBytes = queryBytes + this.#parser.heldBytes + (transaction?.heldBytes ?? 0);
    return CONNECTION_BYTES + inputBytes + interestBytes + reply.buffer.capacity + this.transport.unsentBytes;
  }

  /** That, and the rest of an argument which it has announced. */
  get claimedBytes(): number {
    return this.memoryBytes + Math.max(0, this.#parser.awaitedEnd - this.#touchedQueryBytes);
  }

  /** The input that is not parsed yet, without the part of a frame that precedes an unfinished argument. */
  get waitingQueryBytes(): number {
    return this.unparsedBytes - this.#parser.awaitedStart;
  }

  // What the transport reports.

  /** Takes bytes that are only borrowed. */
  receive(block: Block, start: number, end: number): void {
    if (this.state !== 'open') return;
    const { counters } = this.#hub.stats;
    counters.reads++;
    counters.inputBytes += end - start;
    this.lastActiveMs = this.#hub.tickMs;
    if (end - start <= MAX_GATHERED_READ_BYTES && this.#isGathered) {
      this.#gatheredReads++;
      this.#hub.inbox.add(this, block, start, end);
      return;
    }
    this.#hub.sendQueue.schedule();
    this.#hub.inbox.run();
    this.#take(block, start, end);
    this.#hub.lookAhead.close();
  }

  /** For the inbox: the turn of a read that it has gathered. */
  process(block: Block, start: number, end: number): void {
    this.#gatheredReads--;
    this.#take(block, start, end);
    if (this.#isInputOver) this.resume();
  }

  /** The peer sends no more, but may still read. */
  inputEnded(): void {
    this.#isInputOver = true;
    this.resume();
  }

  /** The stream is gone. Commands that had arrived still run, unless one of them blocks. */
  peerGone(): void {
    this.#isPeerGone = true;
    this.client.isMuted = true;
    if (this.state === 'ending') this.close();
    else this.inputEnded();
  }

  /** The transport has sent all that it had. */
  drained(): void {
    this.#reportMemory();
    if (this.unparsedBytes > 0 || this.#isInputOver) this.resumeSoon();
    else if (this.peer) this.sendSoon();
  }

  // What the engine asks.

  /** Runs whatever has been waiting. */
  resume(): void {
    const { query } = this;
    if (this.#postponed && this.#canRun()) {
      const args = this.#postponed;
      this.#postponed = undefined;
      this.#hub.executor.startTiming();
      this.#dispatch(args);
    }
    this.#hub.lookAhead.close();
    const end = this.#run(query.block, this.#queryStart, query.length);
    this.#hub.lookAhead.close();
    if (this.state !== 'open') return;
    this.#queryStart = end;
    // Moving the rest to the front only once it is the smaller part keeps the copying linear.
    if (end >= this.unparsedBytes) {
      query.consume(end);
      this.#queryStart = 0;
    }
    // A blocked client that has gone must not be handed an element.
    if (this.#isInputOver && this.#gatheredReads === 0 && (this.client.wait || this.#canRun())) this.end();
  }

  resumeSoon(): void {
    this.#hub.resumeSoon(this);
  }

  /** Keeps a command to dispatch again once the client is released. */
  postpone(args: Args): void {
    this.#postponed = args.copy();
  }

  /** Has the replies sent at the end of this turn of the loop. */
  sendSoon(): void {
    if (!this.isQueued) this.#hub.sendQueue.add(this);
  }

  /** The same for pushes, which go after the replies that clients are waiting for. */
  pushSoon(): void {
    this.#wasPushedTo = true;
    if (!this.isQueued) this.#hub.sendQueue.addBehind(this);
  }

  /** For the send queue. */
  send(): void {
    if (this.state === 'closed' || this.enforceOutputLimit()) return;
    if (!this.#isPeerGone && this.#hub.sendQueue.holds(this)) return;
    const { buffer } = this.client.reply;
    const { length } = buffer;
    if (length > this.peakReplyBytes) this.peakReplyBytes = length;
    if (this.peer) this.peer.send();
    else if (length > 0 && this.write(buffer.block.bytes, length)) buffer.release();
    buffer.length = 0;
    if (this.state === 'ending') this.#retire(!this.#isPeerGone);
    else if (length > 0 && this.transport.unsentBytes === 0) this.drained();
    else this.#reportMemory();
  }

  /** Hands bytes to the transport at once, and returns whether it has kept them. */
  write(bytes: Buffer, length: number): boolean {
    if (this.#isPeerGone) return false;
    const { counters } = this.#hub.stats;
    counters.writes++;
    counters.outputBytes += length;
    this.lastActiveMs = this.#hub.tickMs;
    return this.transport.write(bytes, length);
  }

  /** Runs no more commands, and closes after the replies so far. */
  end(): void {
    if (this.state !== 'open') return;
    this.state = 'ending';
    this.#hub.dismiss(this.client);
    this.sendSoon();
  }

  /** Closes now, dropping what is unsent. */
  close(): void {
    if (this.state !== 'closed') this.#retire(false);
  }

  /** Closes the connection if its unsent output is past its limit, and returns whether it did. */
  enforceOutputLimit(): boolean {
    const { hardBytes, softBytes, softSeconds } = this.outputLimit;
    const { overflowed } = this.client.reply;
    if (hardBytes === 0 && softBytes === 0 && !overflowed) return false;
    const waitingBytes = this.peer ? this.peer.pendingBytes : this.unsentBytes;
    const unsentBytes = waitingBytes > UNLIMITED_OUTPUT_BYTES ? waitingBytes : 0;
    const isOverHardLimit = hardBytes > 0 && unsentBytes >= Math.max(hardBytes, this.peer?.allowedBytes ?? 0);
    const isOverSoftLimit = softBytes > 0 && unsentBytes >= softBytes;
    const nowMs = isOverSoftLimit ? this.#hub.timer.nowMs() : 0;
    this.#overSoftLimitSinceMs = isOverSoftLimit ? (this.#overSoftLimitSinceMs ?? nowMs) : undefined;
    const isTooLong = nowMs - (this.#overSoftLimitSinceMs ?? nowMs) > softSeconds * 1000;
    if (!overflowed && !isTooLong && !isOverHardLimit) return false;
    this.#hub.stats.counters.outputLimitDisconnections++;
    this.#hub.closeFor(this, 'scheduled to be closed ASAP for overcoming of output buffer limits.');
    return true;
  }

  /** Gives up buffer space that has not been needed since the last call. */
  trimBuffers(): void {
    const { buffer } = this.client.reply;
    if (this.client.isRunning) return;
    const { trimsReplyBuffers, replyPeakLifeMs, tickMs } = this.#hub;
    const isOversized = buffer.capacity > Math.max(KEPT_BUFFER_BYTES, this.peakReplyBytes * 4);
    if (trimsReplyBuffers && buffer.length === 0 && isOversized) buffer.release();
    if (this.query.length === 0 && this.query.capacity > Math.max(KEPT_BUFFER_BYTES, this.#peakQueryBytes * 4)) {
      this.query.release();
      this.#touchedQueryBytes = 0;
    }
    if (this.unparsedBytes === 0) this.#parser.forget();
    this.#peakQueryBytes = 0;
    if (Math.abs(tickMs - this.#peakReplySinceMs) < replyPeakLifeMs) return;
    this.peakReplyBytes = 0;
    this.#peakReplySinceMs = tickMs;
  }

  /** Gives up a large, empty buffer that pushes have grown. One that replies use would only be needed again. */
  releaseSpareBuffer(): void {
    const { buffer } = this.client.reply;
    if (!this.#wasPushedTo || buffer.length > 0 || buffer.capacity <= SPARE_BUFFER_BYTES) return;
    this.#wasPushedTo = false;
    buffer.release();
    this.countMemory();
  }

  /** Brings its part of the clients' total up to date. */
  countMemory(): void {
    const counts = this.state !== 'closed' && this.client.kind !== 'replica';
    const bytes = counts ? this.memoryBytes : 0;
    const claimBytes = counts && this.#parser.awaitedEnd > 0 ? this.claimedBytes : bytes;
    this.#hub.clientBytes += bytes - this.#countedBytes;
    this.#hub.claimedBytes += claimBytes - this.#countedClaimBytes;
    this.#countedBytes = bytes;
    this.#countedClaimBytes = claimBytes;
  }

  private get outputLimit(): OutputLimit {
    const { kind, subscriptionCount } = this.client;
    const limits = this.#hub.outputLimits;
    return kind === 'replica' ? limits.replica : subscriptionCount > 0 ? limits.pubsub : limits.normal;
  }

  #reportMemory(): void {
    this.countMemory();
    this.#hub.buffersCounted.emit();
  }

  /** Runs what it can of new input, and keeps the rest. */
  #take(block: Block, start: number, end: number): void {
    const hasBacklog = this.unparsedBytes > 0 || this.#postponed !== undefined;
    const rest = hasBacklog ? start : this.#run(block, start, end);
    if (rest === end) return;
    this.#keep(block, rest, end);
    this.#reportMemory();
    if (hasBacklog) this.resume();
  }

  /** Dispatches the whole frames in a range while the client can run, and returns where it stopped. */
  #run(block: Block, start: number, end: number): number {
    const { lookAhead } = this.#hub;
    let at = start;
    while (at < end && this.#canRun()) {
      const plainEnd = this.#takePlainFrame(block, at, end);
      const frameEnd = plainEnd === INCOMPLETE ? this.#parse(block, at, end) : plainEnd;
      if (frameEnd === INCOMPLETE) break;
      this.peer?.frameRead(block, at, frameEnd);
      at = frameEnd;
      if (plainEnd !== INCOMPLETE) {
        this.#dispatch(lookAhead.args, lookAhead.command);
        if (this.client.isRunning) lookAhead.giveUpArgs();
      } else if (this.#parser.args.count > 0) {
        this.#hub.executor.startTiming();
        this.#dispatch(this.#parser.args);
      }
    }
    return at;
  }

  /** Before AUTH the limits are tighter, and only the parser knows them. */
  #takePlainFrame(block: Block, at: number, end: number): number {
    if (!this.client.isAuthenticated || this.#parser.isInFrame) return INCOMPLETE;
    const { lookAhead, executor } = this.#hub;
    if (!lookAhead.reaches(at)) {
      lookAhead.open(block);
      lookAhead.read(at, end, this.client.db.keys);
      lookAhead.prefetch();
      executor.startTiming();
    }
    return lookAhead.take(at);
  }

  #parse(block: Block, start: number, end: number): number {
    try {
      return this.#parser.parse(block, start, end, this.client.isAuthenticated);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#hub.log('verbose', `Protocol error (${error.message}) from client: ${this.#hub.describe(this.client)}`);
      this.client.reply.error(`ERR Protocol error: ${error.message}`);
      this.end();
      return INCOMPLETE;
    }
  }

  #dispatch(args: Args, command?: Command): void {
    const { client } = this;
    const { hardBytes } = this.outputLimit;
    client.reply.limitBytes = hardBytes > 0 ? Math.max(hardBytes, UNLIMITED_OUTPUT_BYTES) : MAX_BUFFER_BYTES;
    this.#hub.dispatcher.dispatch(client, args, command);
    this.sendSoon();
    if (client.isRunning) return;
    if (client.reply.overflowed && this.state !== 'closed') this.enforceOutputLimit();
    else if (client.transaction) this.#enforceQueryLimit(0);
  }

  #canRun(): boolean {
    if (this.state !== 'open' || this.client.wait) return false;
    if (this.#hub.dispatcher.excludes(this.client)) {
      this.#hub.park(this);
      return false;
    }
    if (this.unsentBytes <= BACK_PRESSURE_BYTES || this.#isPeerGone || this.client.kind === 'master') return true;
    const { hardBytes, softBytes } = this.outputLimit;
    return hardBytes > 0 || softBytes > 0;
  }

  #keep(block: Block, start: number, end: number): void {
    if (this.state !== 'open' || this.#enforceQueryLimit(end - start)) return;
    // Growing to an argument's size in one step leaves no trail of smaller buffers for the collector.
    const awaitedBytes = this.#queryStart + this.#parser.awaitedEnd - this.query.length;
    if (
      awaitedBytes > READ_AHEAD_BYTES &&
      this.query.length + end - start > Math.max(this.query.capacity, KEPT_BUFFER_BYTES)
    )
      this.query.reserve(Math.min(awaitedBytes + READ_AHEAD_BYTES, MAX_ANNOUNCED_BYTES));
    this.query.appendRange(block, start, end);
    this.#peakQueryBytes = Math.max(this.#peakQueryBytes, this.query.length);
    this.#touchedQueryBytes = Math.max(this.#touchedQueryBytes, this.query.length);
  }

  #enforceQueryLimit(newBytes: number): boolean {
    const { client } = this;
    const heldBytes = this.unparsedBytes + newBytes + this.#parser.heldBytes + (client.transaction?.heldBytes ?? 0);
    const limitBytes = client.isAuthenticated ? this.#hub.limits.maxQueryBytes : MAX_UNAUTHENTICATED_QUERY_BYTES;
    const isWithin = heldBytes <= limitBytes || client.kind === 'master';
    if (isWithin && this.query.length + newBytes <= MAX_BUFFER_BYTES) return false;
    this.#hub.stats.counters.queryLimitDisconnections++;
    this.#hub.closeFor(this, 'closed for reaching max query buffer length.');
    return true;
  }

  #retire(sendsRest: boolean): void {
    this.state = 'closed';
    this.#hub.dismiss(this.client);
    this.#hub.forget(this);
    this.countMemory();
    if (sendsRest) this.transport.end();
    else this.transport.destroy();
    this.peer?.closed();
  }
}
