import { EffectLog } from '../../engine/effects/effect-log.ts';
import { type EffectSink, TO_AOF } from '../../engine/effects/effects.ts';
import type { Engine } from '../../engine/engine.ts';
import type { DataTime } from '../../keyspace/gate.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { DiskFile } from '../disk.ts';

export class AppendPolicy {
  fsync: 'everysec' | 'always' | 'no' = 'everysec';
  hasTimestamps = false;
  /** Whether fsync rests for now, under `no-appendfsync-on-rewrite`. */
  isResting: () => boolean = () => false;
  /** For tests of the order of writes and replies. */
  sleepUs = 0;
}

export interface AppenderParts extends Pick<Engine, 'effects' | 'timer' | 'latency' | 'log'> {
  readonly time: DataTime;
  readonly policy: AppendPolicy;
  /** One of the positions has moved, or an error has come or gone. */
  onChange(): void;
}

const SYNC_PERIOD_MS = 1000;
const RETRY_MS = 100;
const KEPT_BUFFER_BYTES = 4 * 1024 * 1024;

/** The open end of the AOF: takes effects, writes them once a turn, and syncs them as the policy says. */
export class Appender implements EffectSink {
  readonly target = TO_AOF;
  writtenBytes = 0;
  // These three are positions in the effects stream, as `Effects.commitCount` gives them.
  writtenThrough: number;
  syncedThrough: number;
  /** Up to here the policy's promise is kept, so replies may leave. */
  loggedThrough: number;
  /** Lasts until a write succeeds. */
  writeError: string | undefined = undefined;
  /** Lasts for good: the kernel may have dropped the pages, and would not say so again. */
  syncError: string | undefined = undefined;
  readonly #file: DiskFile;
  readonly #parts: AppenderParts;
  readonly #log = new EffectLog(TO_AOF);
  #syncedBytes = 0;
  #stampedSeconds = 0;
  #lastSyncMs: number;
  #syncing: Promise<void> | undefined = undefined;
  #cancelAlarm: (() => void) | undefined = undefined;
  #isClosed = false;

  constructor(file: DiskFile, parts: AppenderParts) {
    this.#file = file;
    this.#parts = parts;
    this.writtenThrough = this.syncedThrough = this.loggedThrough = parts.effects.commitCount;
    this.#lastSyncMs = parts.timer.nowMs();
    parts.effects.attach(this);
  }

  get buffer(): EffectLog['buffer'] {
    return this.#log.buffer;
  }

  get isSyncing(): boolean {
    return this.#syncing !== undefined;
  }

  accept(dbIndex: number, command: Slice): void {
    if (this.#parts.policy.hasTimestamps) this.#stamp();
    this.#log.accept(dbIndex, command);
    if (this.buffer.length > KEPT_BUFFER_BYTES && this.writeError === undefined) this.#write();
  }

  /** Logs all that has come. Under `always`, one fsync serves every client of the turn. */
  flush(): void {
    const { effects, policy } = this.#parts;
    const isIdle = this.loggedThrough === effects.commitCount && this.writeError === undefined;
    if (isIdle || this.syncError !== undefined) return;
    if (this.#write()) {
      this.writtenThrough = effects.commitCount;
      if (this.#syncedBytes === this.writtenBytes) this.syncedThrough = this.writtenThrough;
      else if (policy.fsync === 'always' && !policy.isResting()) this.#syncNow();
      if (this.syncError === undefined) this.loggedThrough = this.writtenThrough;
    }
    this.setAlarm();
    this.#parts.onChange();
  }

  /** Logs a line that is no command, and syncs it. */
  annotate(text: string): void {
    this.buffer.appendText(`#${text}\r\n`);
    if (this.syncError === undefined) this.#write();
    this.flushAndSync();
  }

  /** Whatever the policy. Returns whether all is on disk. */
  flushAndSync(): boolean {
    this.flush();
    if (this.syncError === undefined && this.#syncedBytes < this.writtenBytes) {
      this.#syncNow();
      this.#parts.onChange();
    }
    return this.writeError === undefined && this.syncError === undefined;
  }

  /** Syncs what is written, on another thread. */
  sync(): Promise<void> {
    const { writtenBytes, writtenThrough } = this;
    this.#lastSyncMs = this.#parts.timer.nowMs();
    this.#syncing ??= this.#file
      .sync()
      .then(
        () => this.#noteSynced(writtenBytes, writtenThrough),
        (error) => this.#noteSyncError(error),
      )
      .then(() => {
        this.#syncing = undefined;
        this.setAlarm();
        this.#parts.timer.soon(this.#parts.onChange);
      });
    return this.#syncing;
  }

  /** Has the next retry or fsync happen. It is not left to the server's tick, which rests during a long script. */
  setAlarm(): void {
    const { policy, timer } = this.#parts;
    if (this.#cancelAlarm || this.#isClosed || this.syncError !== undefined) return;
    if (!this.#needsSync() && this.writeError === undefined) return;
    const dueInMs = (): number => this.#lastSyncMs + SYNC_PERIOD_MS - timer.nowMs();
    const isPolling = this.writeError !== undefined || policy.isResting();
    this.#cancelAlarm = timer.after(isPolling ? RETRY_MS : dueInMs(), () => {
      this.#cancelAlarm = undefined;
      this.flush();
      if (this.#needsSync() && !policy.isResting() && dueInMs() <= 1) void this.sync();
      this.setAlarm();
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#cancelAlarm?.();
    this.#parts.effects.detach(this);
    void this.#file.close();
  }

  #needsSync(): boolean {
    return this.#parts.policy.fsync !== 'no' && this.#syncedBytes < this.writtenBytes && !this.#syncing;
  }

  #stamp(): void {
    const seconds = Math.floor(this.#parts.time.nowMs / 1000);
    if (seconds <= this.#stampedSeconds) return;
    this.#stampedSeconds = seconds;
    this.buffer.appendText(`#TS:${seconds}\r\n`);
  }

  /** What a failure leaves over follows later, so the file never has a gap. */
  #write(): boolean {
    const { buffer } = this;
    const { latency, log, policy, timer } = this.#parts;
    if (policy.sleepUs > 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, policy.sleepUs / 1000);
    const startMs = timer.nowMs();
    let written = 0;
    try {
      while (written < buffer.length) written += this.#file.writeNow(buffer.block.bytes, written, buffer.length);
      if (this.writeError !== undefined) log('notice', 'AOF write error looks solved, Redis can write again.');
      this.writeError = undefined;
    } catch (error) {
      if (this.writeError === undefined) log('warning', `Error writing to the AOF file: ${(error as Error).message}`);
      this.writeError = (error as Error).message;
    }
    latency.report('aof-write', timer.nowMs() - startMs);
    this.writtenBytes += written;
    buffer.consume(written);
    if (buffer.length === 0 && buffer.capacity > 2 * KEPT_BUFFER_BYTES) buffer.release();
    return this.writeError === undefined;
  }

  #syncNow(): void {
    const { latency, timer } = this.#parts;
    this.#lastSyncMs = timer.nowMs();
    try {
      this.#file.syncNow();
      this.#noteSynced(this.writtenBytes, this.writtenThrough);
    } catch (error) {
      this.#noteSyncError(error as Error);
    }
    latency.report('aof-fsync-always', timer.nowMs() - this.#lastSyncMs);
  }

  #noteSynced(bytes: number, position: number): void {
    if (this.syncError !== undefined) return;
    this.#syncedBytes = Math.max(this.#syncedBytes, bytes);
    this.syncedThrough = bytes === this.writtenBytes ? this.writtenThrough : Math.max(this.syncedThrough, position);
  }

  #noteSyncError({ message }: Error): void {
    if (this.syncError === undefined) this.#parts.log('warning', `Can't fsync the AOF file: ${message}`);
    this.syncError = message;
  }
}
