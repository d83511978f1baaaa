import type { DataNode } from '../monitoring/data-node.ts';
import type { Group } from '../monitoring/group.ts';
import type { Failure } from '../self.ts';
import { Realignment } from './realignment.ts';
import { chooseReplica } from './replica-choice.ts';

/** How long the choice waits for replicas that have not said how much data they have now. */
const REPORT_WAIT_MS = 200;

type Stage =
  | { readonly name: 'wait_start' | 'select_slave' }
  | { readonly name: 'send_slaveof_noone' | 'wait_promotion'; readonly chosen: DataNode }
  | { readonly name: 'reconf_slaves'; readonly chosen: DataNode; readonly realignment: Realignment };

/**
 * One attempt by this sentinel to replace a master:
 *
 *   wait_start ─▶ select_slave ─▶ send_slaveof_noone ─▶ wait_promotion ─▶ reconf_slaves
 *
 * Any stage but the last may give up. From the last on, the new master is saved and announced.
 */
export class Failover {
  readonly epoch: bigint;
  /** An operator asked for it, so it needs no votes. */
  readonly isForced: boolean;
  stage: Stage = { name: 'wait_start' };
  readonly #group: Group;
  readonly #startedAtMs: number;
  #stageSinceMs: number;

  constructor(group: Group, epoch: bigint, isForced: boolean) {
    this.#group = group;
    this.epoch = epoch;
    this.isForced = isForced;
    this.#startedAtMs = this.#stageSinceMs = group.self.timer.nowMs();
  }

  get chosen(): DataNode | undefined {
    return 'chosen' in this.stage ? this.stage.chosen : undefined;
  }

  get realignment(): Realignment | undefined {
    return 'realignment' in this.stage ? this.stage.realignment : undefined;
  }

  /** Whether the next step depends on what this node reports. */
  awaits(node: DataNode): boolean {
    return this.realignment?.isMoving(node) ?? node === this.chosen;
  }

  /** Goes through as many stages as it can now. */
  advance(): void {
    for (let stage: Stage | undefined; stage !== this.stage && this.#group.failover === this; ) {
      stage = this.stage;
      const nowMs = this.#group.self.timer.nowMs();
      if (stage.name === 'wait_start') this.#countVotes(nowMs);
      else if (stage.name === 'select_slave') this.#choose(nowMs);
      else if (stage.name === 'reconf_slaves') this.#realign(stage.chosen, stage.realignment, nowMs);
      else if ('chosen' in stage) this.#promote(stage.chosen, nowMs);
    }
  }

  #countVotes(nowMs: number): void {
    const { ballot, master, majority, options, peers, self } = this.#group;
    const supporters = peers.filter(({ leader, leaderEpoch }) => leader === self.id && leaderEpoch === this.epoch);
    // Having since voted for another, it leaves the failover to that one.
    const isElected = ballot.epoch === this.epoch && supporters.length + 1 >= Math.max(majority, options.quorum);
    if (!isElected && !this.isForced) {
      const timeoutMs = Math.min(self.timings['election-timeout'], options['failover-timeout']);
      if (nowMs - this.#startedAtMs > timeoutMs) this.#giveUp('not-elected');
      return;
    }
    master.tell('warning', '+elected-leader');
    if (this.#crashes('crash-after-election')) return;
    this.#enter({ name: 'select_slave' }, nowMs);
    master.tell('warning', '+failover-state-select-slave');
  }

  #choose(nowMs: number): void {
    const { replicas, self } = this.#group;
    const waitedMs = nowMs - this.#stageSinceMs;
    const isAwaited = (replica: DataNode): boolean =>
      replica.isConnected && !replica.isDown && replica.reportedAtMs < this.#startedAtMs;
    if (waitedMs < REPORT_WAIT_MS && replicas.some(isAwaited)) return;
    const chosen = chooseReplica(this.#group);
    if (!chosen) {
      // A replica whose connection was just dropped is back within a ping period.
      if (waitedMs > self.timings['ping-period']) this.#giveUp('no-good-slave');
      return;
    }
    chosen.tell('warning', '+selected-slave');
    this.#enter({ name: 'send_slaveof_noone', chosen }, nowMs);
    chosen.tell('notice', '+failover-state-send-slaveof-noone');
  }

  #promote(chosen: DataNode, nowMs: number): void {
    const isSent = this.stage.name === 'wait_promotion';
    if (isSent && chosen.report.role === 'master' && chosen.reportedAtMs > this.#stageSinceMs) {
      this.#proclaim(chosen, nowMs);
    } else if (nowMs - this.#stageSinceMs > this.#group.options['failover-timeout']) {
      this.#giveUp('slave-timeout');
    } else if (!isSent && chosen.isConnected) {
      chosen.replicate(undefined);
      this.#enter({ name: 'wait_promotion', chosen }, nowMs);
      chosen.tell('notice', '+failover-state-wait-promotion');
    }
  }

  #proclaim(chosen: DataNode, nowMs: number): void {
    const group = this.#group;
    group.configEpoch = this.epoch;
    this.#enter({ name: 'reconf_slaves', chosen, realignment: new Realignment(group, chosen) }, nowMs);
    group.self.save();
    chosen.tell('warning', '+promoted-slave');
    if (this.#crashes('crash-after-promotion')) return;
    group.master.tell('warning', '+failover-state-reconf-slaves');
    group.runReconfigScript('leader', group.master.address, chosen.address);
    for (const instance of group.instances) instance.sendHello();
  }

  #realign(chosen: DataNode, realignment: Realignment, nowMs: number): void {
    const group = this.#group;
    realignment.advance(nowMs);
    const isLate = nowMs - this.#stageSinceMs > group.options['failover-timeout'];
    if (!isLate && (chosen.isDown || !realignment.isComplete)) return;
    if (isLate) group.master.tell('warning', '+failover-end-for-timeout');
    group.master.tell('warning', '+failover-end');
    if (isLate && !chosen.isDown) realignment.hurry(nowMs);
    group.switchTo(chosen.address);
  }

  #enter(stage: Stage, nowMs: number): void {
    this.stage = stage;
    this.#stageSinceMs = nowMs;
  }

  #giveUp(reason: string): void {
    this.#group.failover = undefined;
    this.#group.master.tell('warning', `-failover-abort-${reason}`);
  }

  #crashes(failure: Failure): boolean {
    const { self } = this.#group;
    if (!self.failures.has(failure)) return false;
    this.#group.failover = undefined;
    self.crash();
    return true;
  }
}
