import { Slice } from '../../protocol/slice.ts';
import { finishWalk, type Walk } from '../../structures/arena/evacuation.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import * as keyEntry from '../../structures/entries/key-entry.ts';
import { Cell } from '../../values/cell.ts';
import { isHeldInEntry } from '../../values/string/string-value.ts';
import type { Value } from '../../values/value.ts';
import type { Gate } from '../gate.ts';
import type { Keyspace } from '../keyspace.ts';
import { CHUNK_BYTES, ChunkQueue } from './chunk-queue.ts';
import { type SavedKey, type SnapshotFormat, withEnding } from './format.ts';
import { FrozenValues } from './frozen-values.ts';
import { TableWalk, type WalkListener } from './table-walk.ts';

/** A value that takes more memory than this is frozen instead of being written in one go. */
const HUGE_BYTES = 128 * 1024;
const SIZE_SAMPLES = 8;
/** One `take` visits no more buckets or pieces than this, and stops at about so many bytes. */
const TAKE_STEPS = 128;
const TAKE_BYTES = 16 * 1024;

/** Some output, and the frozen value with which it ends while that is incomplete. */
interface Stretch {
  readonly queue: ChunkQueue;
  frozen?: Walk;
}

/**
 * All data as it was when the snapshot was made, however it changes while the caller pulls the bytes:
 *
 *     const snapshot = new Snapshot(keyspace, new RdbFormat(options));
 *     while (!snapshot.isDone) await write(snapshot.take());
 *
 * Make it and call `take` between commands. A keyspace has one at a time, which is done or cancelled
 * before the next is made. docs/internals/snapshots.md explains how it works.
 */
export class Snapshot {
  readonly keyCount: number;
  savedKeys = 0;
  readonly #gate: Gate;
  readonly #format: SnapshotFormat;
  readonly #hugeBytes: number;
  readonly #frozen: FrozenValues;
  readonly #walks: TableWalk[];
  /** The output, in order. Whole keys go to the last stretch. */
  #stretches: Stretch[];
  #last: Stretch = { queue: new ChunkQueue() };
  readonly #cell: Cell;
  readonly #saved: { -readonly [Field in keyof SavedKey]: SavedKey[Field] };
  #dbIndex = -1;
  #keyLimit = 0;
  #isDone = false;

  constructor(keyspace: Keyspace, format: SnapshotFormat, hugeBytes = HUGE_BYTES) {
    const { gate, databases } = keyspace;
    if (gate.hasSnapshot) throw new Error('a snapshot is running already');
    gate.reclaimer.finishChores();
    gate.hasSnapshot = true;
    const tables = databases.map((db) => db.keys);
    const listener: WalkListener = { hasRoom: () => this.#hasRoom(), save: (walk, entry) => this.#save(walk, entry) };
    this.keyCount = tables.reduce((sum, table) => sum + table.size, 0);
    this.#gate = gate;
    this.#format = format;
    this.#hugeBytes = hugeBytes;
    this.#frozen = new FrozenValues(gate.store, gate.reclaimer, Math.min(hugeBytes, CHUNK_BYTES));
    this.#stretches = [this.#last];
    this.#cell = new Cell(gate.store);
    this.#saved = { key: new Slice(), value: undefined as unknown as Value, expiresAtMs: undefined };
    this.#walks = tables
      .flatMap((table, i) =>
        table.size > 0 ? [new TableWalk(table, i, gate.store.arena, gate.reclaimer, listener)] : [],
      )
      .reverse();
    format.begin(this.#last.queue.out, keyspace);
  }

  /** Everything was taken, or the snapshot was cancelled. */
  get isDone(): boolean {
    return this.#isDone;
  }

  /** The memory in copies that writes have caused and that are not taken yet. The caller keeps it within a bound. */
  get waitingBytes(): number {
    if (this.#isDone) return 0;
    return this.#stretches.reduce((sum, { queue }) => sum + queue.byteLength, this.#frozen.heldBytes);
  }

  /**
   * Works a little, and returns the next bytes, which are borrowed until the next command or `take`:
   * mostly some kilobytes, but maybe none. To pace by key, give `maxKeys` and watch `savedKeys`.
   * `hasTime` is asked after each bucket or piece: what compresses well, and code that is not optimized yet, take long.
   */
  take(maxKeys = Number.POSITIVE_INFINITY, hasTime = (): boolean => true): Slice {
    if (this.#isDone) return new Slice();
    const stretches = this.#stretches;
    while (stretches.length > 1 && !stretches[0].frozen && stretches[0].queue.byteLength === 0) stretches.shift();
    const first = stretches[0];
    if (first.frozen) this.#writeFrozen(first, hasTime);
    else if (first === this.#last) this.#walk(maxKeys, hasTime);
    const chunk = first.queue.take();
    this.#format.noteOutput?.(chunk);
    if (this.#walks.length > 0 || first !== this.#last || first.queue.byteLength > 0) return chunk;
    this.#finish();
    return withEnding(chunk, this.#format);
  }

  /** Stops at once. The marks that the walk has not reached are set in the background. */
  cancel(): void {
    if (this.#isDone) return;
    this.#finish();
    this.#frozen.thawAll();
    for (const walk of this.#walks) {
      walk.listener = undefined;
      this.#gate.reclaimer.addChore(() => walk.step());
    }
  }

  #finish(): void {
    this.#isDone = true;
    this.#stretches = [];
    this.#gate.hasSnapshot = false;
  }

  #writeFrozen(stretch: Stretch, hasTime: () => boolean): void {
    for (let i = 0; i < TAKE_STEPS && stretch.frozen && stretch.queue.byteLength < TAKE_BYTES; i++) {
      if (stretch.frozen.next().done) stretch.frozen = undefined;
      if (!hasTime()) return;
    }
  }

  #walk(maxKeys: number, hasTime: () => boolean): void {
    const walks = this.#walks;
    this.#keyLimit = this.savedKeys + maxKeys;
    for (let i = 0; i < TAKE_STEPS && walks.length > 0 && this.#hasRoom(); i++) {
      if (!walks[walks.length - 1].step()) walks.pop();
      if (!hasTime()) return;
    }
  }

  #hasRoom(): boolean {
    return this.savedKeys < this.#keyLimit && this.#stretches.length === 1 && this.#last.queue.byteLength < TAKE_BYTES;
  }

  #save({ table, dbIndex }: TableWalk, entry: Pointer): void {
    const cell = this.#cell;
    const saved = this.#saved;
    const { queue } = this.#last;
    cell.entry = entry;
    keyEntry.key(cell.arena, entry, saved.key);
    saved.value = cell.value;
    saved.expiresAtMs = table.ttls.get(entry);
    if (dbIndex !== this.#dbIndex) this.#format.selectDatabase(queue.out, dbIndex);
    this.#dbIndex = dbIndex;
    this.savedKeys++;
    if (isHeldInEntry(keyEntry.header(cell.arena, entry)) || saved.value.memoryBytes(SIZE_SAMPLES) <= this.#hugeBytes)
      finishWalk(this.#format.writeKey(queue.out, saved, cell.store.stillFreezer));
    else this.#freeze(this.#last);
    queue.cut();
  }

  #freeze(stretch: Stretch): void {
    const { queue } = stretch;
    stretch.frozen = this.#frozen.freeze(this.#cell, queue, (freezer) =>
      this.#format.writeKey(queue.out, this.#saved, freezer),
    );
    if (!stretch.frozen) return;
    this.#last = { queue: new ChunkQueue() };
    this.#stretches.push(this.#last);
  }
}
