import type { EffectSink } from '../engine/effects/effects.ts';
import type { Engine } from '../engine/engine.ts';
import { Signal } from '../keyspace/signal.ts';
import type { History, Position } from './history.ts';
import type { Producer } from './master/producer.ts';
import type { Replicas } from './master/replicas.ts';
import type { Upstream } from './replica/upstream.ts';
import { type Address, replicaof } from './settings.ts';

export interface RoleParts
  extends Pick<Engine, 'blocking' | 'config' | 'effects' | 'dispatcher' | 'executor' | 'timer'> {
  readonly history: History;
  readonly producer: Producer;
  readonly replicas: Replicas;
  readonly upstream: Upstream;
}

const UNBLOCKED = 'UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)';

/** Whether the server is a master or a replica, and the passage from one to the other. Not to be changed during a hold. */
export class Role {
  /** The server's role, its master or the state of its link has changed. */
  readonly changed = new Signal();
  readonly #parts: RoleParts;

  constructor(parts: RoleParts) {
    const { config, history, upstream } = parts;
    this.#parts = parts;
    upstream.changed.listen(() => this.changed.emit());
    history.restarted.listen(this.#routeEffects);
    const configured = config.of(replicaof).value;
    if (configured) upstream.follow(configured);
  }

  /** Undefined on a master. */
  get master(): Address | undefined {
    return this.#parts.upstream.master;
  }

  /** Whether it is a replica that is not being kept up to date. */
  get isStale(): boolean {
    return this.divergence !== undefined || (this.master !== undefined && this.#parts.upstream.state !== 'connected');
  }

  /** On a replica that lacks one of its master's writes: which, and why. */
  get divergence(): string | undefined {
    return this.master && this.#parts.history.divergence;
  }

  /**
   * Becomes a replica, or turns to another master. With `onHandOver` it asks that server, its own
   * replica until now, to take over, and tells how it answered.
   */
  follow(master: Address, onHandOver?: (isAccepted: boolean) => void): void {
    const { blocking, executor, upstream } = this.#parts;
    // The master's writes would serve them, and they would change what must stay a copy.
    for (const client of [...blocking.clients]) {
      if (!client.wait?.onTimeout) continue;
      blocking.abandon(client, UNBLOCKED);
      client.connection?.end();
    }
    if (!this.master && executor.depth > 0) this.#watchTransaction();
    this.#configure(master);
    upstream.follow(master, onHandOver);
    this.#routeEffects();
  }

  /** Becomes a master, which those who shared its history can follow without a full sync. */
  promote(): void {
    if (!this.master) return;
    const { history, replicas, timer, upstream } = this.#parts;
    this.#configure(undefined);
    upstream.stop();
    if (history.divergence === undefined) history.branch();
    else history.restartAt({ ...history.position, id: history.newId() });
    replicas.disconnectAll();
    replicas.aloneSinceMs = timer.nowMs();
    this.#routeEffects();
  }

  /** The data that is being loaded at start-up was saved at this point. */
  restore(position: Position): void {
    const { history, upstream } = this.#parts;
    history.restartAt(position);
    // It may have gone on after that save, and what it writes now is not what it wrote then.
    if (this.master) upstream.canResume = true;
    else history.branch();
  }

  /** CONFIG GET and REWRITE, the log and the OOM score all go by the setting. */
  #configure(master: Address | undefined): void {
    const setting = this.#parts.config.of(replicaof);
    setting.value = master;
    setting.apply().next();
  }

  readonly #routeEffects = (): void => {
    const { effects, history, producer } = this.#parts;
    effects.detach(producer);
    producer.selectAgain();
    if (!this.master && history.backlog) effects.attach(producer);
  };

  /** Writes in the transaction that demotes a master reach no stream, so its offset would no longer describe its data. */
  #watchTransaction(): void {
    const { dispatcher, effects, producer, upstream } = this.#parts;
    const watcher: EffectSink = {
      target: producer.target,
      accept: (): void => {
        upstream.canResume &&= !this.master;
      },
    };
    const stop = (): void => {
      effects.detach(watcher);
      dispatcher.settled.unlisten(stop);
    };
    effects.attach(watcher);
    dispatcher.settled.listen(stop);
  }
}
