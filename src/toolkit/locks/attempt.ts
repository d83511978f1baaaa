import { EvictionPolicyError, RedisUnreachableError } from '../errors.ts';
import { newOwner, safeUntil } from '../watchdog.ts';
import { type Bid, keysOfLock, type LockNode } from './lock-node.ts';
import { tally } from './majority.ts';

/** One try at a lock on every node, and its renewal and release. A single Redis is a majority of one. */
export class Attempt {
  readonly askedAt = performance.now();
  readonly #nodes: readonly LockNode[];
  readonly #bid: Bid;
  readonly #grants: Promise<number>[];
  readonly #hasGranted: boolean[] = [];

  constructor(nodes: readonly LockNode[], name: string, ttlMs: number) {
    this.#nodes = nodes;
    // Each try has its own owner, or the late release of one could undo the next.
    this.#bid = { keys: keysOfLock(name), owner: newOwner(), ttlMs };
    this.#grants = nodes.map(async (node, index) => {
      const token = await node.acquire(this.#bid);
      this.#hasGranted[index] = token > 0;
      return token;
    });
  }

  /** The fencing token, or 0 if the lock is busy. */
  async token(): Promise<number> {
    const { highest: token, failure } = await tally(this.#grants);
    if (failure) throw failure;
    if (token === 0) return 0;
    if (this.#nodes.length > 1) {
      // The next holder's majority shares a node with this one, and so starts above this token.
      const raised = await tally(this.#onHolders((node) => node.raiseCounter(this.#bid, token)));
      if (raised.failure) throw raised.failure;
      if (raised.highest === 0) return 0;
    }
    if (performance.now() < safeUntil(this.askedAt, this.#bid.ttlMs)) return token;
    throw new RedisUnreachableError(`Redis took so long to grant the lock that its ${this.#bid.ttlMs} ms were used up`);
  }

  async renew(): Promise<boolean> {
    const { highest, isRefused, failure } = await tally(this.#onHolders((node) => node.renew(this.#bid)));
    if (highest > 0 || isRefused) return !isRefused;
    throw failure ?? new RedisUnreachableError('Too few of the nodes that granted the lock answered');
  }

  /** Drops a lock that was won. It resolves to false if the lock turns out to be gone already, and never rejects. */
  async release(): Promise<boolean> {
    const releases = this.#onHolders((node) => node.release(this.#bid));
    const [{ isRefused }] = await Promise.all([tally(releases), this.#awaitGranters(releases)]);
    return !isRefused;
  }

  /** Undoes a try that failed, on every node that may have granted it. */
  async withdraw(): Promise<void> {
    await this.#awaitGranters(this.#onHolders(async (node) => node.release(this.#bid).catch(() => 0)));
  }

  /** The others are likely down, and would make every caller wait for their time limit. */
  #awaitGranters(steps: Promise<number>[]): Promise<unknown> {
    return Promise.allSettled(steps.filter((_, index) => this.#hasGranted[index]));
  }

  /** A step follows the node's answer to the bid, so it cannot overtake it. A node that gave none may have the lock. */
  #onHolders(step: (node: LockNode) => Promise<number>): Promise<number>[] {
    return this.#nodes.map(async (node, index) => {
      const mayHold = await this.#grants[index].then(Boolean, (error) => !(error instanceof EvictionPolicyError));
      return mayHold ? step(node) : 0;
    });
  }
}
