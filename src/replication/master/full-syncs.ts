import type { Engine } from '../../engine/engine.ts';
import type { Snapshots } from '../../persistence/snapshots.ts';
import type { Storage } from '../../persistence/storage.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';
import type { Libraries } from '../../scripting/libraries.ts';
import type { Backlog } from '../backlog.ts';
import type { History } from '../history.ts';
import { replDisklessSync, replDisklessSyncDelay, replDisklessSyncMaxReplicas } from '../settings.ts';
import { type DeliveryParts, SizedSnapshot, streamSnapshot } from './deliveries.ts';
import type { Producer } from './producer.ts';
import type { Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';
import { fileSpool, memorySpool } from './spool.ts';

export interface FullSyncParts extends Pick<Engine, 'background' | 'config' | 'log' | 'timer'> {
  readonly history: History;
  readonly producer: Producer;
  readonly replicas: Replicas;
  readonly snapshots: Snapshots;
  readonly libraries: Libraries;
  readonly storage: Storage | undefined;
}

/** Decides when the replicas that need a snapshot get one, and in which form. Those that wait together share it. */
export class FullSyncs {
  readonly #parts: FullSyncParts;
  readonly #deliveryParts: DeliveryParts;
  /** Each with the time at which it asked, earliest first. */
  readonly #waiting = new Map<Replica, number>();
  /** Those for which a snapshot is being made, each with the offset that it is of. */
  readonly #served = new Map<Replica, number>();
  #sized: SizedSnapshot | undefined = undefined;

  constructor(parts: FullSyncParts) {
    const { snapshots, timer, log } = parts;
    this.#parts = parts;
    this.#deliveryParts = {
      snapshots,
      timer,
      log,
      started: (replica) => this.#announce(replica, parts.history.offset),
      delivered: (replica, needsAck) => this.#conclude(replica, needsAck),
    };
    parts.background.tick.listen(this.#startIfDue);
  }

  add(replica: Replica): void {
    replica.gone.listen(() => {
      this.#waiting.delete(replica);
      this.#served.delete(replica);
    });
    if (replica.introduction.contents !== 'all') return this.#sendWithoutKeys(replica);
    if (!this.#isStreamed(replica) && this.#joinSized(replica)) return;
    this.#waiting.set(replica, this.#parts.timer.nowMs());
    this.#startIfDue();
  }

  #isStreamed({ introduction }: Replica): boolean {
    return introduction.takesEofForm && this.#parts.config.of(replDisklessSync).value;
  }

  /** A snapshot that nobody has been sent yet serves a latecomer too, as long as the stream since then is kept. */
  #joinSized(replica: Replica): boolean {
    const other = this.#sized?.isCollecting && this.#sized.replicas.find(({ introduction }) => !introduction.isRdbOnly);
    if (!other || other.introduction.snapshotKind !== replica.introduction.snapshotKind) return false;
    this.#sized?.add(replica);
    this.#announce(replica, this.#served.get(other) as number);
    this.#parts.log('notice', 'Waiting for end of BGSAVE for SYNC');
    return true;
  }

  readonly #startIfDue = (): void => {
    const { config, history, log, snapshots, storage, timer } = this.#parts;
    if (this.#waiting.size === 0 || snapshots.isBusy) return;
    const waiting = [...this.#waiting.keys()];
    const [firstAskedMs] = this.#waiting.values();
    const enough = config.of(replDisklessSyncMaxReplicas).value;
    const sized = waiting.filter((replica) => !this.#isStreamed(replica));
    const isPatient = timer.nowMs() - firstAskedMs < config.of(replDisklessSyncDelay).value * 1000;
    if (sized.length === 0 && isPatient && (enough === 0 || waiting.length < enough)) return;
    this.#waiting.clear();
    log('notice', `Starting BGSAVE for SYNC with target: ${sized.length > 0 ? 'disk' : 'replicas sockets'}`);
    for (const replica of waiting.filter((each) => !sized.includes(each)))
      snapshots.request(streamSnapshot(replica, history.newId(), this.#deliveryParts));
    if (sized.length === 0) return;
    for (const kind of new Set(sized.map(({ introduction }) => introduction.snapshotKind))) {
      const sharers = sized.filter(({ introduction }) => introduction.snapshotKind === kind);
      this.#sized = new SizedSnapshot(sharers, storage ? () => fileSpool(storage) : memorySpool, this.#deliveryParts);
      snapshots.request(this.#sized);
    }
    // A sync through the disk also counts as a save, from the same snapshot.
    if (!config.of(replDisklessSync).value && storage?.saver.hasSavePoints) storage.saver.saveInBackground();
  };

  #announce(replica: Replica, offset: number): void {
    const { history, producer } = this.#parts;
    this.#served.set(replica, offset);
    replica.follow(history.backlog as Backlog, offset);
    producer.selectAgain();
    if (replica.sendsAcks) replica.writeText(`+FULLRESYNC ${history.id} ${offset}\r\n`);
  }

  /** For `redis-cli --functions-rdb`. */
  #sendWithoutKeys(replica: Replica): void {
    const { history, libraries } = this.#parts;
    const format = new RdbFormat({
      functions: replica.introduction.contents === 'functions' ? libraries.sources() : [],
    });
    const [rdb, mark] = [new ByteBuffer(), history.newId()];
    format.begin(rdb);
    format.end(rdb);
    this.#announce(replica, history.offset);
    replica.beginSnapshot(`$EOF:${mark}\r\n`);
    replica.write(rdb.contents().toBuffer());
    replica.writeText(mark);
    this.#conclude(replica, true);
  }

  #conclude(replica: Replica, needsAck: boolean): void {
    const { log, replicas } = this.#parts;
    this.#served.delete(replica);
    if (replica.introduction.isRdbOnly) {
      log('notice', `RDB transfer completed, rdb only replica (${replica.name}) should be disconnected asap`);
      return replica.connection.end();
    }
    replica.goOnline();
    if (!needsAck) replica.startStream();
    replicas.changed.emit();
  }
}
