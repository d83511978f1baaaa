import { NEVER } from '../config/timings.ts';
import type { Group } from '../monitoring/group.ts';

/** Sentinels that voted together must not all stand at the same moment next time. */
export const MAX_STAGGER_MS = 1000;

/** This sentinel's vote on who may fail one master over. It has one in each epoch, even across a crash. */
export class Ballot {
  /** Unknown after a restart, since only the epoch is saved. */
  leader: string | undefined = undefined;
  epoch = 0n;
  /** When it last voted, for itself or another, plus a random delay. It does not stand for a while after. */
  castAtMs = NEVER;
  readonly #group: Group;

  constructor(group: Group) {
    this.#group = group;
  }

  isOpenIn(epoch: bigint): boolean {
    return epoch > this.epoch && epoch >= this.#group.self.epoch;
  }

  /** Votes for a candidate if it still can in that epoch, and returns whether it did. */
  cast(candidate: string, epoch: bigint): boolean {
    if (!this.isOpenIn(epoch)) return false;
    const group = this.#group;
    const { self } = group;
    const isNewEpoch = epoch > self.epoch;
    const earlierEpoch = this.epoch;
    self.epoch = epoch;
    this.epoch = epoch;
    const isDurable = self.save();
    if (isNewEpoch) group.tell('warning', '+new-epoch', String(epoch));
    // A vote that a crash could erase might be given a second time, so nobody is told of it.
    if (!isDurable) {
      this.epoch = earlierEpoch;
      return false;
    }
    this.leader = candidate;
    this.castAtMs = self.timer.nowMs() + self.random.below(MAX_STAGGER_MS);
    return true;
  }

  /** Reports the vote just cast. */
  announce(): void {
    this.#group.tell('warning', '+vote-for-leader', `${this.leader} ${this.epoch}`);
  }
}
