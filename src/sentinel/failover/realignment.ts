import type { DataNode } from '../monitoring/data-node.ts';
import type { Group } from '../monitoring/group.ts';

export type Progress = 'reconf_sent' | 'reconf_inprog' | 'reconf_done';

/** Points the other replicas at a promoted one, `parallel-syncs` at a time, since a full sync makes one unavailable. */
export class Realignment {
  readonly progress = new Map<DataNode, Progress>();
  readonly #sentAtMs = new Map<DataNode, number>();
  readonly #group: Group;
  readonly #promoted: DataNode;

  constructor(group: Group, promoted: DataNode) {
    this.#group = group;
    this.#promoted = promoted;
  }

  /** Whether every replica that is up has followed. */
  get isComplete(): boolean {
    return this.others.every((replica) => replica.isDown || this.progress.get(replica) === 'reconf_done');
  }

  isMoving(replica: DataNode): boolean {
    return (this.progress.get(replica) ?? 'reconf_done') !== 'reconf_done';
  }

  advance(nowMs: number): void {
    for (const replica of this.progress.keys()) this.#follow(replica, nowMs);
    const movingCount = this.others.filter((replica) => this.isMoving(replica) && !replica.isDown).length;
    const room = Math.max(0, this.#group.options['parallel-syncs'] - movingCount);
    for (const replica of this.untold.slice(0, room)) this.#instruct(replica, '+slave-reconf-sent', nowMs);
  }

  /** Time is up, so the rest are told all at once. */
  hurry(nowMs: number): void {
    for (const replica of this.untold) this.#instruct(replica, '+slave-reconf-sent-be', nowMs);
  }

  private get others(): DataNode[] {
    return this.#group.replicas.filter((replica) => replica !== this.#promoted);
  }

  private get untold(): DataNode[] {
    return this.others.filter((replica) => replica.isConnected && !this.progress.has(replica));
  }

  #instruct(replica: DataNode, event: string, nowMs: number): void {
    replica.replicate(this.#promoted.address);
    this.#sentAtMs.set(replica, nowMs);
    this.#mark(replica, 'reconf_sent', event);
  }

  #follow(replica: DataNode, nowMs: number): void {
    if (this.progress.get(replica) === 'reconf_sent') {
      const waitedMs = nowMs - (this.#sentAtMs.get(replica) ?? nowMs);
      if (replica.follows(this.#promoted.address)) this.#mark(replica, 'reconf_inprog', '+slave-reconf-inprog');
      else if (waitedMs > this.#group.self.timings['slave-reconf-timeout'])
        this.#mark(replica, 'reconf_done', '-slave-reconf-sent-timeout');
    }
    if (this.progress.get(replica) === 'reconf_inprog' && replica.report.isLinkUp)
      this.#mark(replica, 'reconf_done', '+slave-reconf-done');
  }

  #mark(replica: DataNode, progress: Progress, event: string): void {
    this.progress.set(replica, progress);
    replica.tell('notice', event);
  }
}
