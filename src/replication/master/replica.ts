import type { Connection } from '../../engine/clients/connection.ts';
import type { PeerStream } from '../../engine/clients/peer-stream.ts';
import type { Engine } from '../../engine/engine.ts';
import { Signal } from '../../keyspace/signal.ts';
import type { Block } from '../../protocol/block.ts';
import { encodeLatin1 } from '../../protocol/bytes.ts';
import { hostOf, joinAddress } from '../../protocol/ip-address.ts';
import type { Backlog, BacklogReader } from '../backlog.ts';
import type { SyncCounters } from '../counters.ts';

/** What a replica says of itself with REPLCONF before it asks to sync. */
export class Introduction {
  listeningPort = 0;
  announcedIp = '';
  /** It takes a snapshot whose size is not known beforehand. */
  takesEofForm = false;
  /** It follows a change of the replication ID. */
  knowsPsync2 = false;
  /** It wants the snapshot and no stream after it. */
  isRdbOnly = false;
  snapshotKind: 'rdb' | 'valkey-rdb' = 'rdb';
  contents: 'all' | 'functions' | 'nothing' = 'all';
}

/** As INFO names them. A replica waits for a snapshot, is sent one that is on disk, or has all of it. */
export type ReplicaState = 'wait_bgsave' | 'send_bulk' | 'online';

export interface ReplicaParts extends Pick<Engine, 'config' | 'connections' | 'guards' | 'log' | 'timer'> {
  readonly counters: SyncCounters;
}

/** A socket is given more only while it holds less than this. The rest waits where all replicas share it. */
const WINDOW_BYTES = 256 * 1024;

/** One replica, as its master sees it. */
export class Replica implements PeerStream {
  readonly connection: Connection;
  readonly introduction: Introduction;
  /** False for a client of the old SYNC, which never reports its offset. */
  readonly sendsAcks: boolean;
  state: ReplicaState = 'wait_bgsave';
  /** How much of the stream it has applied, and how much of that its AOF has safe. -1 until it says. */
  ackedOffset = -1;
  fsyncedOffset = -1;
  lastAckMs: number;
  /** Set once the first byte of a snapshot has gone out, after which nothing may come between. */
  isReceivingSnapshot = false;
  readonly gone = new Signal();
  readonly #parts: ReplicaParts;
  #place: { readonly backlog: Backlog; readonly reader: BacklogReader } | undefined = undefined;
  #isStreaming = false;
  #lastWriteMs: number;
  #onRoom: (() => void) | undefined = undefined;

  constructor(connection: Connection, introduction: Introduction, sendsAcks: boolean, parts: ReplicaParts) {
    this.connection = connection;
    this.introduction = introduction;
    this.sendsAcks = sendsAcks;
    this.#parts = parts;
    this.lastAckMs = parts.timer.nowMs();
    this.#lastWriteMs = this.lastAckMs;
  }

  get ip(): string {
    return this.introduction.announcedIp || hostOf(this.connection.transport.remoteAddress);
  }

  get name(): string {
    return joinAddress(this.ip, this.introduction.listeningPort || '<unknown-replica-port>');
  }

  get lagSeconds(): number {
    return this.state === 'online' ? Math.floor((this.#parts.timer.nowMs() - this.lastAckMs) / 1000) : 0;
  }

  get isFull(): boolean {
    return this.connection.transport.unsentBytes >= WINDOW_BYTES;
  }

  /** For how long it has taken nothing of what waits for it. */
  get stalledMs(): number {
    return this.isFull ? this.#parts.timer.nowMs() - this.#lastWriteMs : 0;
  }

  get pendingBytes(): number {
    return this.#place ? this.#place.backlog.endOffset - this.#place.reader.offset : 0;
  }

  /** A partial resync may begin with a whole backlog, which must not end it. */
  get allowedBytes(): number {
    return this.#place?.backlog.sizeBytes ?? 0;
  }

  /** Keeps the stream for it from an offset on. */
  follow(backlog: Backlog, offset: number): void {
    if (!this.introduction.isRdbOnly) this.#place = { backlog, reader: backlog.open(offset) };
  }

  beginSnapshot(header: string): void {
    this.isReceivingSnapshot = true;
    this.writeText(header);
  }

  /** If its socket is full, a promise that resolves once it is not, or has closed. */
  room(): Promise<void> | undefined {
    if (!this.isFull || this.connection.state === 'closed') return undefined;
    return new Promise((resolve) => {
      this.#onRoom = resolve;
    });
  }

  /** It has been sent all that precedes the stream. */
  goOnline(): void {
    this.state = 'online';
    this.lastAckMs = this.#parts.timer.nowMs();
    this.#parts.log('notice', `Synchronization with replica ${this.name} succeeded`);
  }

  startStream(): void {
    if (this.#isStreaming) return;
    this.#isStreaming = true;
    this.connection.sendSoon();
  }

  /** Returns whether the transport has kept the bytes. */
  readonly write = (bytes: Uint8Array): boolean => {
    this.#parts.counters.outputBytes += bytes.length;
    this.#lastWriteMs = this.#parts.timer.nowMs();
    return this.connection.write(bytes, bytes.length);
  };

  writeText(text: string): void {
    this.write(encodeLatin1(text));
  }

  send(): void {
    if (this.#isStreaming) while (this.pendingBytes > 0 && !this.isFull) this.#place?.reader.read(this.write);
    else if (!this.isFull) this.#onRoom?.();
  }

  /** A replica that is still loading sends empty lines. */
  frameRead(_block: Block, start: number, end: number): void {
    if (end - start <= '\r\n'.length) this.lastAckMs = this.#parts.timer.nowMs();
  }

  /** A reply would be taken for part of the stream. */
  commandEnded(): void {
    const { client } = this.connection;
    if (client.reply.position === 0) return;
    const description = this.#parts.connections.describe(client);
    this.#parts.log(
      'warning',
      `Replica generated a reply to command '${client.command?.name ?? '<unknown>'}', disconnecting it: ${description}`,
    );
    this.connection.close();
  }

  closed(): void {
    this.#place?.backlog.close(this.#place.reader);
    this.#place = undefined;
    this.#onRoom?.();
    this.gone.emit();
  }
}
