import type { Log } from '../engine/host.ts';
import { Signal } from '../keyspace/signal.ts';
import type { Block } from '../protocol/block.ts';
import { toHex } from '../protocol/bytes.ts';
import { Backlog } from './backlog.ts';

const ID_BYTES = 20;
const NO_ID = '0'.repeat(ID_BYTES * 2);

/** A point in a replication stream. Two servers at the same point hold the same data. */
export interface Position {
  readonly id: string;
  readonly offset: number;
  /** The database that the stream has selected there. */
  readonly dbIndex: number;
}

export function isReplicationId(text: string): boolean {
  return /^[0-9a-f]{40}$/i.test(text);
}

/**
 * The stream of writes that has led to this server's data: its ID, its length so far, and its recent bytes.
 * A promotion gives it a new ID, and up to that point it answers to the previous one too.
 */
export class History implements Position {
  id: string;
  offset = 0;
  dbIndex = 0;
  previousId = NO_ID;
  /** The number of the first byte that the previous ID does not cover, counting from 1 as PSYNC does. */
  previousIdLimit = -1;
  /** Without one, nobody follows: the stream is not produced, and the offset stands still. */
  backlog: Backlog | undefined = undefined;
  /**
   * Set once a command of the master has failed here, to say which and why. The data is then not what any offset
   * stands for, so the offset stops before that command until the history starts anew.
   */
  divergence: string | undefined = undefined;
  readonly grew = new Signal();
  /** It has started or stopped being recorded, or has become another history. */
  readonly restarted = new Signal();
  readonly #randomBytes: (count: number) => Uint8Array;
  readonly #log: Log;
  #backlogBytes = 0;

  constructor(randomBytes: (count: number) => Uint8Array, log: Log) {
    this.#randomBytes = randomBytes;
    this.#log = log;
    this.id = this.newId();
  }

  get position(): Position {
    return { id: this.id, offset: this.offset, dbIndex: this.dbIndex };
  }

  get backlogBytes(): number {
    return this.#backlogBytes;
  }

  set backlogBytes(bytes: number) {
    this.#backlogBytes = bytes;
    this.backlog?.resize(bytes);
  }

  newId(): string {
    return toHex(this.#randomBytes(ID_BYTES));
  }

  append(block: Block, start: number, end: number): void {
    if (!this.backlog || this.divergence !== undefined) return;
    this.backlog.append(block, start, end);
    this.offset += end - start;
    this.grew.emit();
  }

  /** Carries on from a point, and knows nothing of what came before it. */
  restartAt({ id, offset, dbIndex }: Position): void {
    this.rename(id);
    this.divergence = undefined;
    this.offset = offset;
    this.dbIndex = dbIndex;
    this.backlog = new Backlog(offset, this.#backlogBytes);
    this.restarted.emit();
  }

  /** Stops recording. Writes go uncounted from here on, so nobody may ever resume under the old IDs. */
  abandon(): void {
    this.rename(this.newId());
    this.backlog = undefined;
    this.restarted.emit();
  }

  /** Goes on under another ID, and lets those who followed the present one resume up to here. */
  branch(id = this.newId()): void {
    this.previousId = this.id;
    this.previousIdLimit = this.offset + 1;
    this.id = id;
    this.#log(
      'notice',
      `Setting secondary replication ID to ${this.previousId}, valid up to offset: ${this.previousIdLimit}. New replication ID is ${id}`,
    );
  }

  /** Takes an ID that is its only one. */
  rename(id: string): void {
    this.id = id;
    this.previousId = NO_ID;
    this.previousIdLimit = -1;
  }

  /** Why a replica cannot resume at this byte of that stream, if it cannot. */
  refusalToResume(id: string, nextByte: number): string | undefined {
    const { backlog, previousId, previousIdLimit } = this;
    const is = (mine: string): boolean => id.toLowerCase() === mine.toLowerCase();
    if (!is(this.id) && !is(previousId))
      return `Replication ID mismatch (Replica asked for '${id}', my replication IDs are '${this.id}' and '${previousId}')`;
    if (!is(this.id) && nextByte > previousIdLimit)
      return `Requested offset for second ID was ${nextByte}, but I can reply up to ${previousIdLimit}`;
    if (!backlog || nextByte <= backlog.startOffset || nextByte > backlog.endOffset + 1)
      return `lack of backlog (Replica request was: ${nextByte})`;
    return undefined;
  }
}
