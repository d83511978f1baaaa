import type { BusCore } from './core.ts';
import type { ClusterNode } from './node.ts';
import type { Header } from './packet.ts';

/** The pause ends with the attempt. This is its limit, should the ticks stop. */
const TIMEOUTS_PER_PAUSE = 2;

type Attempt =
  /** On the master, which takes no writes and keeps telling the replica its offset. */
  | { readonly side: 'master'; readonly endsAtMs: number; readonly replica: ClusterNode }
  /** On the replica, which may stand for election once it has reached that offset. */
  | { readonly side: 'replica'; readonly endsAtMs: number; masterOffset: number | undefined; isReady: boolean };

/** CLUSTER FAILOVER: a change of masters that loses no write. */
export class ManualFailover {
  readonly #core: BusCore;
  #attempt: Attempt | undefined;

  constructor(core: BusCore) {
    this.#core = core;
  }

  get isPaused(): boolean {
    return this.#attempt?.side === 'master';
  }

  /** Whether this replica may ask for votes although its master has not failed. */
  get isReady(): boolean {
    return this.#attempt?.side === 'replica' && this.#attempt.isReady;
  }

  /** With `isForced`, the master is neither asked nor waited for. */
  start(master: ClusterNode, isForced: boolean): void {
    const { host, links } = this.#core;
    this.end();
    this.#attempt = {
      side: 'replica',
      endsAtMs: host.nowMs() + host.settings.manualFailoverTimeoutMs,
      masterOffset: undefined,
      isReady: isForced,
    };
    host.log('notice', `${isForced ? 'Forced' : 'Manual'} failover user request accepted.`);
    if (!isForced) links.send(master.outbound, { type: 'mfstart' });
  }

  requested(replica: ClusterNode): void {
    const { host, topology, heartbeats } = this.#core;
    if (replica.master !== topology.myself) return;
    this.#attempt = { side: 'master', endsAtMs: host.nowMs() + host.settings.manualFailoverTimeoutMs, replica };
    host.dataset.pauseWrites(TIMEOUTS_PER_PAUSE * host.settings.manualFailoverTimeoutMs);
    host.log('notice', `Manual failover requested by replica ${replica}.`);
    heartbeats.ping(replica);
  }

  hear(sender: ClusterNode, { isPaused, replicationOffset }: Header): void {
    const attempt = this.#attempt;
    if (attempt?.side !== 'replica' || !isPaused || sender !== this.#core.topology.myself.master) return;
    attempt.masterOffset = replicationOffset;
    this.#checkOffset();
  }

  tick(): void {
    const { host, heartbeats } = this.#core;
    const attempt = this.#attempt;
    if (!attempt) return;
    if (host.nowMs() > attempt.endsAtMs) {
      host.log('warning', 'Manual failover timed out.');
      this.end();
    } else if (attempt.side === 'master') {
      heartbeats.ping(attempt.replica);
    } else {
      this.#checkOffset();
    }
  }

  readonly end = (): void => {
    if (this.isPaused) this.#core.host.dataset.resumeWrites();
    this.#attempt = undefined;
  };

  #checkOffset(): void {
    const { dataset, log } = this.#core.host;
    const attempt = this.#attempt;
    if (attempt?.side !== 'replica' || attempt.isReady || attempt.masterOffset !== dataset.replicationOffset) return;
    attempt.isReady = true;
    log('notice', 'All master replication stream processed, manual failover can start.');
  }
}
