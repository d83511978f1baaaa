import type { Engine } from '../../engine/engine.ts';
import { Signal } from '../../keyspace/signal.ts';
import { type Address, replTimeout } from '../settings.ts';
import { type LinkState, MasterLink, type MasterLinkParts } from './master-link.ts';

export type UpstreamParts = MasterLinkParts & Pick<Engine, 'background'>;

const SUPERVISION_PERIOD_MS = 1000;

/** Keeps a replica joined to its master, with one connection after another. */
export class Upstream {
  master: Address | undefined = undefined;
  link: MasterLink | undefined = undefined;
  /** Whether the history describes the data, so that a partial resync is worth asking for. */
  canResume = false;
  /** On the monotonic timer. Undefined if the link has never been up. */
  downSinceMs: number | undefined = undefined;
  /** The master or the state has changed. */
  readonly changed = new Signal();
  readonly #parts: UpstreamParts;
  #hasStarted = false;
  #onHandOver: ((isAccepted: boolean) => void) | undefined = undefined;

  constructor(parts: UpstreamParts) {
    this.#parts = parts;
    parts.background.every(SUPERVISION_PERIOD_MS, () => {
      if (this.link) this.link.supervise(parts.config.of(replTimeout).value * 1000);
      else this.#connect();
    });
  }

  /** As ROLE names it. */
  get state(): LinkState | 'connect' {
    return this.link?.state ?? 'connect';
  }

  /** The data has been loaded from disk, so it is known what to ask for. */
  start(): void {
    this.#hasStarted = true;
    this.#connect();
  }

  follow(master: Address, onHandOver?: (isAccepted: boolean) => void): void {
    if (!this.master) this.canResume = this.#hasStarted;
    this.#drop();
    this.master = master;
    this.#onHandOver = onHandOver;
    this.#connect();
    this.changed.emit();
  }

  stop(): void {
    this.#drop();
    this.master = undefined;
    this.downSinceMs = undefined;
    this.#onHandOver = undefined;
    this.changed.emit();
  }

  /** A command of the master has failed here. Only a full sync mends that, and the next link asks for one. */
  diverge(reason: string): void {
    const { history, log, replicas } = this.#parts;
    if (history.divergence !== undefined) return;
    history.divergence = reason;
    this.canResume = false;
    log(
      'warning',
      `This replica lacks a write of its master. Until the next full sync it acknowledges nothing past offset ${history.offset}, serves no replicas, and is not promoted automatically.`,
    );
    replicas.disconnectAll();
    this.changed.emit();
  }

  #drop(): void {
    const { link } = this;
    if (link?.state === 'connected') {
      this.downSinceMs = this.#parts.timer.nowMs();
      this.#parts.log('notice', 'Connection with master lost.');
    }
    this.link = undefined;
    link?.close();
  }

  #connect(): void {
    const { master } = this;
    if (!master || !this.#hasStarted) return;
    this.#parts.log('notice', `Connecting to MASTER ${master.host}:${master.port}`);
    const link: MasterLink = new MasterLink(master, this.#parts, {
      isFailover: this.#onHandOver !== undefined,
      canResume: () => this.canResume,
      answered: (isAccepted) => {
        const onHandOver = this.#onHandOver;
        this.#onHandOver = undefined;
        onHandOver?.(isAccepted);
      },
      connected: (canResume) => {
        this.canResume = canResume && this.#parts.history.divergence === undefined;
        this.changed.emit();
      },
      ended: (retriesAtOnce) => {
        if (this.link !== link) return;
        this.#drop();
        if (retriesAtOnce) this.#connect();
        this.changed.emit();
      },
    });
    this.link = link;
  }
}
