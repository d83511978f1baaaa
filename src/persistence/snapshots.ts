import type { Engine } from '../engine/engine.ts';
import type { InfoFields } from '../engine/reporting/info.ts';
import type { SnapshotFormat } from '../keyspace/snapshot/format.ts';
import { Snapshot } from '../keyspace/snapshot/snapshot.ts';
import type { Slice } from '../protocol/slice.ts';
import type { Libraries } from '../scripting/libraries.ts';
import type { Loading } from './loading.ts';
import { KeyDelay, nextTurn } from './pacing.ts';
import { rdbKeySaveDelay } from './settings.ts';
import { type AuxFields, createFormat, isDumpOrSync, type SnapshotKind, stillChunks } from './snapshot-formats.ts';

/** Takes the next bytes, which are only borrowed. A promise asks for no more until it resolves. */
export type ChunkWriter = (chunk: Slice) => Promise<unknown> | undefined;

export interface SnapshotConsumer {
  /** Consumers of one kind that wait together share a snapshot. */
  readonly kind: SnapshotKind;
  /** Past the bound on waiting copies, writers wait for a slow consumer, unless it is droppable, as a replica is. */
  readonly isDroppable?: boolean;
  /** The snapshot's moment, between commands: every earlier effect has left, and is in it. It may throw. */
  start(): void;
  write: ChunkWriter;
  /** It has had all the bytes, or it failed or was dropped. Not called after `cancel`. */
  end(error?: Error): void;
}

export type SnapshotParts = Pick<
  Engine,
  'background' | 'clock' | 'config' | 'connections' | 'dispatcher' | 'keyspace' | 'log' | 'pauses' | 'timer'
>;

interface Run {
  readonly kind: SnapshotKind;
  readonly snapshot: Snapshot;
  readonly consumers: Set<SnapshotConsumer>;
  /** Those that have asked for a rest. */
  readonly stalled: Set<SnapshotConsumer>;
  isDelayed: boolean;
  /** The keys that the delay has counted. Those that writes have saved count too. */
  pacedKeys: number;
}

/** The copies that writes cause may take this share of the data's memory, or at least so many bytes. */
const COPY_SHARE = 1 / 16;
const MIN_COPY_BOUND_BYTES = 32 * 1024 * 1024;
/** How long one step of a background snapshot may work. */
const STEP_MS = 0.5;
/** How long `writeNow` keeps the loop at a time. */
const FOREGROUND_SLICE_MS = 4;

/** Runs one snapshot at a time, in the background, for BGSAVE, AOF rewrites and full syncs. */
export class Snapshots {
  /** Each is asked for its AUX fields of a dump or a full sync, just after the consumers' `start`. */
  readonly auxSources: (() => AuxFields)[] = [];
  startCount = 0;
  lastStartUs = 0;
  /** The most memory that the copies took, in the running snapshot or else the last. */
  peakCopiedBytes = 0;
  readonly #parts: SnapshotParts;
  readonly #libraries: Libraries;
  readonly #loading: Loading;
  readonly #delay: KeyDelay;
  #queue: SnapshotConsumer[] = [];
  #run: Run | undefined = undefined;
  #isInForeground = false;
  #pausesWriters = false;

  constructor(parts: SnapshotParts, libraries: Libraries, loading: Loading) {
    this.#parts = parts;
    this.#libraries = libraries;
    this.#loading = loading;
    this.#delay = new KeyDelay(parts.timer);
    parts.config.of(rdbKeySaveDelay).bind(this.#delay, 'delayUs');
    loading.ended.listen(() => this.#startSoon());
  }

  /** Whether a new consumer would have to wait. */
  get isBusy(): boolean {
    return this.#run !== undefined || this.#queue.length > 0;
  }

  get runningKind(): SnapshotKind | undefined {
    return this.#run?.kind;
  }

  /** Starts once the running command has ended, or else after the snapshots ahead and any loading. */
  request(consumer: SnapshotConsumer): void {
    this.#queue.push(consumer);
    this.#startSoon();
  }

  /** A snapshot stops with its last consumer. */
  cancel(consumer: SnapshotConsumer): void {
    this.#queue = this.#queue.filter((other) => other !== consumer);
    const run = this.#run;
    if (!run?.consumers.delete(consumer)) return;
    run.stalled.delete(consumer);
    if (run.consumers.size === 0) this.#stop();
    else this.#parts.background.add(this.#step);
  }

  /** Writes all data, which must not change until this ends. It waits for no other snapshot. */
  async writeNow(kind: SnapshotKind, write: ChunkWriter): Promise<void> {
    const { keyspace, timer } = this.#parts;
    const delay = new KeyDelay(timer);
    const format = this.#formatFor(kind);
    this.#isInForeground = true;
    try {
      let deadlineMs = timer.nowMs() + FOREGROUND_SLICE_MS;
      for (const [chunk, keys] of this.#run ? stillChunks(keyspace, format) : this.#chunksOf(format)) {
        const rest = write(chunk);
        delay.delayUs = this.#delay.delayUs;
        if (delay.count(keys)) await Promise.all([rest, delay.wait()]);
        else if (!rest && timer.nowMs() < deadlineMs) continue;
        await rest;
        await nextTurn(timer);
        deadlineMs = timer.nowMs() + FOREGROUND_SLICE_MS;
      }
    } finally {
      this.#isInForeground = false;
      this.#startSoon();
    }
  }

  fields(): InfoFields {
    const { savedKeys = 0, keyCount = 0, waitingBytes = 0 } = this.#run?.snapshot ?? {};
    return {
      current_cow_peak: this.#run ? Math.max(this.peakCopiedBytes, waitingBytes) : 0,
      current_cow_size: waitingBytes,
      current_cow_size_age: 0,
      current_fork_perc: ((100 * savedKeys) / (keyCount || 1)).toFixed(2),
      current_save_keys_processed: savedKeys,
      current_save_keys_total: keyCount,
    };
  }

  *#chunksOf(format: SnapshotFormat): Generator<[Slice, keys: number]> {
    const snapshot = new Snapshot(this.#parts.keyspace, format);
    try {
      while (!snapshot.isDone) {
        const { savedKeys } = snapshot;
        yield [snapshot.take(this.#delay.keysPerWait), snapshot.savedKeys - savedKeys];
      }
    } finally {
      snapshot.cancel();
    }
  }

  #formatFor(kind: SnapshotKind): SnapshotFormat {
    const aux = isDumpOrSync(kind) ? Object.assign({}, ...this.auxSources.map((source) => source())) : {};
    return createFormat(this.#parts, kind, this.#libraries.sources(), aux);
  }

  #startSoon(): void {
    if (this.#queue.length === 0 || this.#run) return;
    this.#parts.dispatcher.settled.listen(this.#start);
    // Background work ends by settling, in case no command does.
    this.#parts.background.add(() => false);
  }

  readonly #start = (): void => {
    const { background, connections, dispatcher, keyspace, timer } = this.#parts;
    dispatcher.settled.unlisten(this.#start);
    if (this.#run || this.#isInForeground || this.#loading.isActive || this.#queue.length === 0) return;
    // A cancelled snapshot's marks must be set first. A replica can wait for that, so that clients need not.
    if (keyspace.gate.reclaimer.hasChores && this.#queue.every(({ isDroppable }) => isDroppable))
      return this.#startSoon();
    const startMs = timer.nowMs();
    const { kind } = this.#queue[0];
    const consumers = new Set<SnapshotConsumer>();
    for (const consumer of this.#queue.filter((each) => each.kind === kind)) {
      if (!this.#queue.includes(consumer)) continue;
      this.#queue.splice(this.#queue.indexOf(consumer), 1);
      try {
        consumer.start();
        consumers.add(consumer);
      } catch (error) {
        consumer.end(error as Error);
      }
    }
    if (consumers.size === 0) return this.#startSoon();
    this.#run = {
      kind,
      snapshot: new Snapshot(keyspace, this.#formatFor(kind)),
      consumers,
      stalled: new Set(),
      isDelayed: false,
      pacedKeys: 0,
    };
    this.startCount++;
    this.peakCopiedBytes = 0;
    this.lastStartUs = Math.round((timer.nowMs() - startMs) * 1000);
    connections.sendQueue.beforeSend.listen(this.#enforceBound);
    background.add(this.#step);
  };

  readonly #step = (): boolean => {
    const run = this.#run;
    if (!run || run.stalled.size > 0 || (run.isDelayed && !this.#pausesWriters)) return false;
    if (!this.#pausesWriters && this.#restIfDue(run)) return false;
    const { timer } = this.#parts;
    const deadlineMs = timer.nowMs() + STEP_MS;
    const chunk = run.snapshot.take(this.#delay.keysPerWait, () => timer.nowMs() < deadlineMs);
    if (chunk.length > 0) for (const consumer of run.consumers) this.#feed(run, consumer, chunk);
    if (this.#run !== run) return false;
    if (run.snapshot.isDone) {
      this.#stop();
      for (const consumer of run.consumers) consumer.end();
    }
    return true;
  };

  #restIfDue(run: Run): boolean {
    const keys = run.snapshot.savedKeys - run.pacedKeys;
    run.pacedKeys += keys;
    if (!this.#delay.count(keys)) return false;
    run.isDelayed = true;
    void this.#delay
      .wait(() => this.#run !== run)
      .then(() => {
        run.isDelayed = false;
        this.#parts.background.add(this.#step);
      });
    return true;
  }

  #feed(run: Run, consumer: SnapshotConsumer, chunk: Slice): void {
    const { background, timer } = this.#parts;
    const rest = consumer.write(chunk);
    if (!rest) return;
    if (run.consumers.has(consumer)) run.stalled.add(consumer);
    rest.then(
      () => {
        run.stalled.delete(consumer);
        background.add(this.#step);
      },
      (error) => timer.soon(() => this.#drop(run, consumer, error)),
    );
  }

  #drop(run: Run, consumer: SnapshotConsumer, error: Error): void {
    if (this.#run !== run || !run.consumers.has(consumer)) return;
    this.cancel(consumer);
    consumer.end(error);
  }

  readonly #enforceBound = (): void => {
    const run = this.#run;
    if (!run) return;
    const { waitingBytes } = run.snapshot;
    const boundBytes = Math.max(MIN_COPY_BOUND_BYTES, this.#parts.keyspace.gate.store.arena.usedBytes * COPY_SHARE);
    this.peakCopiedBytes = Math.max(this.peakCopiedBytes, waitingBytes);
    if (waitingBytes > boundBytes)
      for (const consumer of run.stalled)
        if (consumer.isDroppable) this.#drop(run, consumer, new Error('It fell too far behind the writes'));
    this.#pauseWriters(this.#run === run && waitingBytes > boundBytes);
  };

  #pauseWriters(isWanted: boolean): void {
    if (isWanted === this.#pausesWriters) return;
    this.#pausesWriters = isWanted;
    if (!isWanted) return this.#parts.pauses.end('snapshot');
    this.#parts.pauses.start('snapshot', 'write');
    this.#parts.background.add(this.#step);
  }

  #stop(): void {
    this.#run?.snapshot.cancel();
    this.#run = undefined;
    this.#pauseWriters(false);
    this.#parts.connections.sendQueue.beforeSend.unlisten(this.#enforceBound);
    this.#startSoon();
  }
}
