import { join } from '#runtime/paths';
import { dir } from '../../engine/config/core-settings.ts';
import { type EffectSink, TO_AOF } from '../../engine/effects/effects.ts';
import type { Engine } from '../../engine/engine.ts';
import { Signal } from '../../keyspace/signal.ts';
import { type Disk, type DiskFile, pathPart } from '../disk.ts';
import { appenddirname, appendfilename } from '../settings.ts';
import { AofFiles } from './aof-files.ts';
import { Appender, AppendPolicy } from './appender.ts';

export interface AofParts extends Pick<Engine, 'config' | 'connections' | 'effects' | 'keyspace' | 'latency'> {
  readonly timer: Engine['timer'];
  readonly log: Engine['log'];
  readonly disk: Disk;
}

/** In 'awaitingBase' the files on disk are out of date, and effects go to a temporary file until a rewrite ends. */
export type AofState = 'off' | 'awaitingBase' | 'on';

const NOTHING_SYNCED = -1;

/** The append only file as clients feel it: how far it is durable, and which replies must wait for it. */
export class Aof {
  state: AofState = 'off';
  files: AofFiles;
  appender: Appender | undefined = undefined;
  /** Why writes cannot be logged, while that is so. */
  fault: string | undefined = undefined;
  /** Why the writes to come would be in no file that a restart finds, while that is so. */
  gap: string | undefined = undefined;
  readonly policy = new AppendPolicy();
  /** The state, the fault, the gap or `syncedThrough` may have changed. */
  readonly changed = new Signal();
  /** The size after the last rewrite or load, which growth is measured from. */
  baseBytes = 0;
  readonly #parts: AofParts;
  /** The size apart from what the appender has written. */
  #earlierBytes = 0;
  #syncFault: string | undefined = undefined;
  #holdsReplies = false;
  /** Keeps effects counted while there is no file, so that their replies can be held. */
  readonly #counter: EffectSink = { target: TO_AOF, accept() {} };

  constructor(parts: AofParts) {
    this.#parts = parts;
    this.files = this.filesInDir();
  }

  /** Every effect up to this `Effects.commitCount` is fsynced. It is below 0 while the AOF is not on. */
  get syncedThrough(): number {
    return this.state === 'on' && this.appender ? this.appender.syncedThrough : NOTHING_SYNCED;
  }

  get sizeBytes(): number {
    return this.#earlierBytes + (this.appender?.writtenBytes ?? 0);
  }

  /** The AOF's place under the present `dir`. One that is on stays where it is. */
  filesInDir(): AofFiles {
    const { config, disk, log } = this.#parts;
    const directory = join(config.of(dir).value, pathPart(config.of(appenddirname).value));
    return new AofFiles(disk, log, directory, config.of(appendfilename).value);
  }

  /** Writes to a file whose directory is gone succeed, so only looking tells. */
  checkDirectory(): void {
    if (this.state === 'on') this.reportGap(this.files.findLoss());
  }

  reportGap(gap: string | undefined): void {
    if (gap === this.gap) return;
    if (gap !== undefined) this.#parts.log('warning', `The AOF cannot keep writes, so they are refused: ${gap}`);
    this.gap = gap;
    this.changed.emit();
  }

  /** Sends the effects from now on to this file, or to none. */
  appendTo(file: DiskFile | undefined): void {
    const { connections, effects, keyspace, latency, log, timer } = this.#parts;
    const { policy } = this;
    this.#earlierBytes = this.sizeBytes;
    this.appender?.close();
    this.appender =
      file &&
      new Appender(file, { effects, latency, log, timer, policy, time: keyspace.gate.time, onChange: this.update });
    connections.sendQueue.beforeSend.toggle(this.#flush, file !== undefined);
    effects.detach(this.#counter);
    if (!file && this.state !== 'off') effects.attach(this.#counter);
  }

  /** The files now hold all the data. */
  markComplete(): void {
    this.baseBytes = this.files.sizeBytes;
    this.#earlierBytes = this.baseBytes - (this.appender?.writtenBytes ?? 0);
    if (!this.appender) return;
    this.state = 'on';
    if (this.#syncFault !== undefined) this.#parts.log('notice', 'The AOF is sound again after its rewrite.');
    this.#syncFault = this.gap = undefined;
    this.update();
  }

  /** The files no longer follow the data. */
  leave(state: 'off' | 'awaitingBase'): void {
    const wasOn = this.state === 'on';
    this.state = state;
    if (wasOn) this.appender?.flushAndSync();
    this.appendTo(undefined);
    if (state === 'off') {
      // The writes that a fault holds up will never be logged, so they must never be acknowledged.
      const { byId, sendQueue } = this.#parts.connections;
      for (const connection of byId.values())
        if (this.fault !== undefined && sendQueue.holds(connection)) connection.close();
      this.#syncFault = this.gap = undefined;
    } else this.#syncFault = this.fault;
    this.update();
  }

  readonly #flush = (): void => this.appender?.flush();

  /** Holds back the replies to writes that are not as safe as the policy promises, and lets the others go. */
  readonly update = (): void => {
    const { appender } = this;
    const { connections, effects } = this.#parts;
    const wasHolding = this.#holdsReplies;
    this.#syncFault ??= appender?.syncError;
    this.fault = this.#syncFault ?? appender?.writeError;
    this.#holdsReplies = this.fault !== undefined || (this.state === 'awaitingBase' && this.policy.fsync === 'always');
    if (this.#holdsReplies) connections.sendQueue.holdRepliesAfter(appender?.loggedThrough ?? effects.commitCount);
    else if (wasHolding) connections.sendQueue.releaseHeld();
    this.changed.emit();
  };
}
