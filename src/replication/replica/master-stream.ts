import type { Connection } from '../../engine/clients/connection.ts';
import type { PeerStream } from '../../engine/clients/peer-stream.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Storage } from '../../persistence/storage.ts';
import type { Block } from '../../protocol/block.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';
import type { History } from '../history.ts';

const KEPT_BUFFER_BYTES = 64 * 1024;
/** Under `appendfsync no` they would pile up for ever. */
const MAX_UNSYNCED_POINTS = 256;

export interface MasterStreamParts extends Pick<Engine, 'effects'> {
  readonly history: History;
  readonly storage: Storage | undefined;
}

/**
 * A master's commands on their way through the dispatcher. Their exact bytes join the history once they
 * have been applied, so the offset never points into a transaction, and replicas of this one get the same stream.
 */
export class MasterStream implements PeerStream {
  readonly connection: Connection;
  readonly pendingBytes = 0;
  readonly allowedBytes = 0;
  readonly #parts: MasterStreamParts;
  readonly #onLost: () => void;
  readonly #unapplied = new ByteBuffer();
  /** Offsets that have been reported, each with the place in the AOF that must be synced for it to be safe. */
  readonly #unsynced: { readonly offset: number; readonly commitCount: number }[] = [];
  #fsyncedOffset = -1;
  #isAckDue = false;
  #isClosed = false;

  constructor(connection: Connection, parts: MasterStreamParts, onLost: () => void) {
    this.connection = connection;
    this.#parts = parts;
    this.#onLost = onLost;
    connection.peer = this;
    connection.client.isMuted = true;
    parts.storage?.aof.changed.listen(this.#noteSync);
  }

  /** Bytes that have arrived, and that the offset does not count yet. */
  get unappliedBytes(): number {
    return this.#unapplied.length + this.connection.requests.unparsedBytes;
  }

  /** Reports the offset at the end of this turn, when the AOF has been written. */
  acknowledge(): void {
    this.#isAckDue = true;
    this.connection.sendSoon();
  }

  frameRead(block: Block, start: number, end: number): void {
    this.#unapplied.appendRange(block, start, end);
  }

  commandEnded(): void {
    const { client } = this.connection;
    const { history } = this.#parts;
    const unapplied = this.#unapplied;
    if (!client.transaction && !client.wait) {
      history.dbIndex = client.db.index;
      history.append(unapplied.block, 0, unapplied.length);
      if (unapplied.capacity > KEPT_BUFFER_BYTES) unapplied.release();
      else unapplied.length = 0;
    }
    if (this.#isClosed) this.#onLost();
  }

  send(): void {
    if (!this.#isAckDue) return;
    const { effects, history, storage } = this.#parts;
    if (this.#unsynced.length === MAX_UNSYNCED_POINTS) this.#unsynced.pop();
    this.#unsynced.push({ offset: history.offset, commitCount: effects.commitCount });
    this.#noteSync();
    this.#isAckDue = false;
    const safe = storage?.aof.state === 'on' && this.#fsyncedOffset >= 0 ? ['FACK', this.#fsyncedOffset] : [];
    const ack = encodeCommand(['REPLCONF', 'ACK', history.offset, ...safe]);
    this.connection.write(ack, ack.length);
  }

  closed(): void {
    this.#parts.storage?.aof.changed.unlisten(this.#noteSync);
    // A transaction that is being applied runs to its end, and the next PSYNC must count it.
    this.#isClosed = true;
    if (!this.connection.client.isRunning) this.#onLost();
  }

  readonly #noteSync = (): void => {
    const syncedThrough = this.#parts.storage?.aof.syncedThrough ?? -1;
    const count = this.#unsynced.findLastIndex(({ commitCount }) => commitCount <= syncedThrough) + 1;
    const offset = this.#unsynced.splice(0, count).at(-1)?.offset ?? -1;
    if (offset <= this.#fsyncedOffset) return;
    this.#fsyncedOffset = offset;
    if (!this.#isAckDue) this.acknowledge();
  };
}
