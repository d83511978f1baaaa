import type { Log, Timer } from '../../engine/host.ts';
import { nextTurn } from '../../persistence/pacing.ts';
import type { SnapshotKind } from '../../persistence/snapshot-formats.ts';
import type { SnapshotConsumer, Snapshots } from '../../persistence/snapshots.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { Replica } from './replica.ts';
import type { Spool } from './spool.ts';

export interface DeliveryParts {
  readonly snapshots: Snapshots;
  readonly timer: Timer;
  readonly log: Log;
  /** The snapshot's moment has come for this replica. */
  started(replica: Replica): void;
  /** It has been sent all of the snapshot. */
  delivered(replica: Replica, needsAck: boolean): void;
}

/** Sends a snapshot as it is made, between two copies of a random mark, since its size is not known. */
export function streamSnapshot(replica: Replica, mark: string, parts: DeliveryParts): SnapshotConsumer {
  const consumer: SnapshotConsumer = {
    kind: replica.introduction.snapshotKind,
    isDroppable: true,
    start() {
      parts.started(replica);
      replica.beginSnapshot(`$EOF:${mark}\r\n`);
    },
    write(chunk) {
      replica.write(chunk.toOwnBuffer());
      return replica.room();
    },
    end(error) {
      if (error) return fail([replica], error, parts.log);
      replica.writeText(mark);
      // The replica finds the mark only at the end of a read, so nothing may follow until it has.
      parts.delivered(replica, true);
    },
  };
  replica.gone.listen(() => parts.snapshots.cancel(consumer));
  return consumer;
}

/** Collects a snapshot, and then sends it with its size to each replica at that one's own pace. */
export class SizedSnapshot implements SnapshotConsumer {
  readonly kind: SnapshotKind;
  /** Set from the snapshot's moment until it has been made. Another replica can join meanwhile. */
  isCollecting = false;
  readonly #replicas = new Set<Replica>();
  readonly #createSpool: () => Spool;
  readonly #parts: DeliveryParts;
  #spool: Spool | undefined = undefined;
  #sizeBytes = 0;

  /** The replicas all want the same kind. */
  constructor(replicas: readonly Replica[], createSpool: () => Spool, parts: DeliveryParts) {
    this.kind = replicas[0].introduction.snapshotKind;
    this.#createSpool = createSpool;
    this.#parts = parts;
    for (const replica of replicas) this.add(replica);
  }

  get replicas(): Replica[] {
    return [...this.#replicas];
  }

  add(replica: Replica): void {
    this.#replicas.add(replica);
    replica.gone.listen(() => this.#release(replica));
  }

  start(): void {
    this.#spool = this.#createSpool();
    this.isCollecting = true;
    for (const replica of this.#replicas) this.#parts.started(replica);
  }

  write(chunk: Slice): Promise<unknown> | undefined {
    this.#sizeBytes += chunk.length;
    return this.#spool?.write(chunk);
  }

  end(error?: Error): void {
    const { log, timer } = this.#parts;
    const spool = this.#spool;
    this.isCollecting = false;
    if (error || !spool) return fail(this.#replicas, error as Error, log);
    const finished = spool.finish();
    for (const replica of this.#replicas)
      finished.then(() => this.#send(spool, replica)).catch((cause) => timer.soon(() => fail([replica], cause, log)));
  }

  async #send(spool: Spool, replica: Replica): Promise<void> {
    const { timer } = this.#parts;
    await nextTurn(timer);
    replica.state = 'send_bulk';
    replica.beginSnapshot(`$${this.#sizeBytes}\r\n`);
    for await (const piece of spool.pieces()) {
      await nextTurn(timer);
      if (!this.#replicas.has(replica)) return;
      replica.write(piece);
      await replica.room();
    }
    timer.soon(() => {
      if (this.#replicas.has(replica)) this.#parts.delivered(replica, false);
      this.#release(replica);
    });
  }

  #release(replica: Replica): void {
    if (!this.#replicas.delete(replica) || this.#replicas.size > 0) return;
    this.isCollecting = false;
    this.#parts.snapshots.cancel(this);
    this.#spool?.close();
  }
}

function fail(replicas: Iterable<Replica>, { message }: Error, log: Log): void {
  for (const { connection, name } of replicas) {
    if (connection.state === 'closed') continue;
    log('warning', `SYNC failed for replica ${name}: ${message}`);
    connection.close();
  }
}
