import type { Block } from '../../protocol/block.ts';
import { MAX_BUFFER_BYTES } from '../../protocol/byte-buffer.ts';
import type { Transport } from '../host.ts';
import type { Client } from './client.ts';
import type { Connections } from './connections.ts';
import { MAX_GATHERED_READ_BYTES } from './inbox.ts';
import { type OutputLimit, OutputWatch, UNLIMITED_OUTPUT_BYTES } from './output-limit.ts';
import type { PeerStream } from './peer-stream.ts';
import { RequestReader } from './request-reader.ts';

/** Past this much unsent output, a client's commands wait until it reads. */
const BACK_PRESSURE_BYTES = 64 * 1024 * 1024;
/** An idle reply buffer of up to this size is kept. */
const KEPT_BUFFER_BYTES = 1024;
/** About what the objects of one connection and its socket take. */
const CONNECTION_BYTES = 8 * 1024;
/** When memory is short, an empty buffer over these sizes is given up at once: one that pushes have grown, and any. */
const SPARE_BUFFER_BYTES = 16 * 1024;
const HUGE_BUFFER_BYTES = 1024 * 1024;

/** Whoever can reach the port must not be able to fill the memory with errors that it never reads. */
const LIMIT_BEFORE_LOGIN: OutputLimit = { hardBytes: 64 * 1024, softBytes: 0, softSeconds: 0 };

/** 'ending' runs no more commands, and closes once its replies are sent. */
type State = 'open' | 'ending' | 'closed';

/** Joins a client to its transport: when its requests may run, when its replies leave, and how it ends. */
export class Connection {
  readonly client: Client;
  readonly transport: Transport;
  readonly requests: RequestReader;
  state: State = 'open';
  /** In data time, as of the server's last tick. */
  lastActiveMs: number;
  /** The most that was waiting to be sent since the buffers were last trimmed. */
  peakReplyBytes = 0;
  /** For CLIENT LIST. */
  readCount = 0;
  inputBytes = 0;
  outputBytes = 0;
  /** For the send queue. */
  isQueued = false;
  /** Set if the other end is a master or a replica. */
  peer: PeerStream | undefined = undefined;
  readonly #hub: Connections;
  readonly #outputWatch: OutputWatch;
  /** A caller in the same process waits for nothing but its reply. */
  readonly #isGathered: boolean;
  /** Reads that wait in the inbox. */
  #gatheredReads = 0;
  /** The reply buffer's last block, while the transport is still sending from it. */
  #lentBlock: Block | undefined = undefined;
  #countedBytes = 0;
  #countedClaimBytes = 0;
  #peakReplySinceMs: number;
  #trimmedReplyCapacity = 0;
  #isInputOver = false;
  #isPeerGone = false;
  #wasPushedTo = false;

  constructor(client: Client, transport: Transport, hub: Connections) {
    this.client = client;
    this.transport = transport;
    this.requests = new RequestReader(this, hub);
    this.lastActiveMs = client.createdAtMs;
    this.#peakReplySinceMs = client.createdAtMs;
    this.#hub = hub;
    this.#outputWatch = new OutputWatch(hub.timer);
    client.reply.limiter = this;
    this.#isGathered = transport.kind !== 'memory';
  }

  get unsentBytes(): number {
    return this.client.reply.buffer.length + this.transport.unsentBytes;
  }

  /** How far the replies to its commands may pile up. */
  get replyLimitBytes(): number {
    const { hardBytes } = this.outputLimit;
    return hardBytes > 0 ? Math.max(hardBytes, UNLIMITED_OUTPUT_BYTES) : MAX_BUFFER_BYTES;
  }

  /** What it, its buffers, queued commands and interests hold. */
  get memoryBytes(): number {
    const { reply, transaction, interestBytes } = this.client;
    const inputBytes = (this.requests.query?.memoryBytes ?? 0) + (transaction?.heldBytes ?? 0);
    return CONNECTION_BYTES + inputBytes + interestBytes + reply.buffer.capacity + this.transport.unsentBytes;
  }

  /** That, and the rest of an argument which it has announced. */
  get claimedBytes(): number {
    return this.memoryBytes + (this.requests.query?.announcedBytes ?? 0);
  }

  // What the transport reports.

  /** Takes bytes that are only borrowed. A transport that can be written to before this returns says `mayAnswer`. */
  receive(block: Block, start: number, end: number, mayAnswer = false): void {
    if (this.state !== 'open') return;
    const { counters } = this.#hub.stats;
    counters.reads++;
    counters.inputBytes += end - start;
    this.readCount++;
    this.inputBytes += end - start;
    this.lastActiveMs = this.#hub.tickMs;
    if (end - start <= MAX_GATHERED_READ_BYTES && this.#isGathered) {
      this.#gatheredReads++;
      this.#hub.inbox.add(this, block, start, end, mayAnswer);
      return;
    }
    this.#hub.sendQueue.schedule();
    this.#hub.inbox.run();
    this.requests.take(block, start, end);
    this.#hub.lookAhead.close();
  }

  /** For the inbox: the turn of a read that it has gathered. */
  process(block: Block, start: number, end: number): void {
    this.#gatheredReads--;
    this.requests.take(block, start, end);
    this.#endIfInputIsOver();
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
    if (this.#lentBlock && this.transport.unsentBytes === 0) this.#takeBack(this.#lentBlock);
    this.reportMemory();
    if (this.requests.unparsedBytes > 0 || this.#isInputOver) this.resumeSoon();
    else if (this.peer) this.sendSoon();
  }

  // What the engine asks.

  /** Runs whatever has been waiting. */
  resume(): void {
    this.requests.resume();
    this.#endIfInputIsOver();
  }

  /** Whether its next request may run now. One that a hold keeps out is resumed afterwards. */
  canRun(): boolean {
    if (this.state !== 'open' || this.client.wait) return false;
    if (this.#hub.dispatcher.excludes(this.client)) {
      this.#hub.park(this);
      return false;
    }
    if (this.unsentBytes <= BACK_PRESSURE_BYTES || this.#isPeerGone || this.client.kind === 'master') return true;
    const { hardBytes, softBytes } = this.outputLimit;
    return hardBytes > 0 || softBytes > 0;
  }

  resumeSoon(): void {
    this.#hub.resumeSoon(this);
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
    else if (length > 0 && this.write(buffer.block.bytes, length)) this.#lentBlock = buffer.release();
    buffer.length = 0;
    if (this.state === 'ending') this.#retire(!this.#isPeerGone);
    else if (length > 0 && this.transport.unsentBytes === 0) this.drained();
    else this.reportMemory();
  }

  /** Hands bytes to the transport at once, and returns whether it has kept them. */
  write(bytes: Uint8Array, length: number): boolean {
    if (this.#isPeerGone) return false;
    const { counters } = this.#hub.stats;
    counters.writes++;
    counters.outputBytes += length;
    this.outputBytes += length;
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
    const { outputLimit, peer } = this;
    if (!this.client.reply.overflowed) {
      if (outputLimit.hardBytes === 0 && outputLimit.softBytes === 0) return false;
      const waitingBytes = peer ? peer.pendingBytes : this.unsentBytes;
      if (!this.#outputWatch.isOver(outputLimit, waitingBytes, peer?.allowedBytes ?? 0)) return false;
    }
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
    const { counters } = this.#hub.stats;
    if (buffer.capacity > this.#trimmedReplyCapacity) counters.replyBufferExpands++;
    if (trimsReplyBuffers && buffer.length === 0 && isOversized) {
      buffer.release();
      counters.replyBufferShrinks++;
    }
    this.#trimmedReplyCapacity = buffer.capacity;
    this.requests.trim();
    if (Math.abs(tickMs - this.#peakReplySinceMs) < replyPeakLifeMs) return;
    this.peakReplyBytes = 0;
    this.#peakReplySinceMs = tickMs;
  }

  /** Gives up empty buffers that are huge, or that pushes have grown. Any other would only be needed again. */
  releaseSpareBuffers(): void {
    const { buffer } = this.client.reply;
    if (buffer.length === 0 && buffer.capacity > (this.#wasPushedTo ? SPARE_BUFFER_BYTES : HUGE_BUFFER_BYTES)) {
      this.#wasPushedTo = false;
      buffer.release();
    }
    const input = this.requests.query?.bytes;
    if (input?.length === 0 && input.capacity > HUGE_BUFFER_BYTES) this.requests.query = undefined;
    this.countMemory();
  }

  /** Brings its part of the clients' total up to date. */
  countMemory(): void {
    const counts = this.state !== 'closed' && this.client.kind !== 'replica';
    const bytes = counts ? this.memoryBytes : 0;
    const claimBytes = counts ? bytes + (this.requests.query?.announcedBytes ?? 0) : 0;
    if (bytes === this.#countedBytes && claimBytes === this.#countedClaimBytes) return;
    this.#hub.clientBytes += bytes - this.#countedBytes;
    this.#hub.claimedBytes += claimBytes - this.#countedClaimBytes;
    this.#countedBytes = bytes;
    this.#countedClaimBytes = claimBytes;
  }

  /** Reports this client's memory, and closes the largest clients if `maxmemory-clients` is exceeded. */
  reportMemory(): void {
    this.countMemory();
    this.#hub.buffersCounted.emit();
  }

  private get outputLimit(): OutputLimit {
    const { isAuthenticated, kind, subscriptionCount } = this.client;
    if (!isAuthenticated) return LIMIT_BEFORE_LOGIN;
    const limits = this.#hub.outputLimits;
    return kind === 'replica' ? limits.replica : subscriptionCount > 0 ? limits.pubsub : limits.normal;
  }

  /** A client that reads one huge value tends to read another, and a new block for each keeps the collector busy. */
  #takeBack(block: Block): void {
    const { buffer } = this.client.reply;
    if (buffer.capacity === 0) buffer.adopt(block);
    this.#lentBlock = undefined;
  }

  /** A blocked client that has gone must not be handed an element. */
  #endIfInputIsOver(): void {
    if (!this.#isInputOver || this.#gatheredReads > 0) return;
    if (this.client.wait || (this.canRun() && !this.requests.hasYielded)) this.end();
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
