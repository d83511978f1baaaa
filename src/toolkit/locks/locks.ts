import { sleep } from '#runtime/toolkit';
import { EvictionPolicyError, invalidArgument, LockBusyError, RedisUnreachableError } from '../errors.ts';
import { abortSignal, between, callback, check, checkOptions, flag, label, timerMs } from '../options.ts';
import type { RedisClient } from '../redis/clients.ts';
import { Link } from '../redis/link.ts';
import { ignore } from '../report.ts';
import { Watchdog } from '../watchdog.ts';
import { Attempt } from './attempt.ts';
import { LockNode } from './lock-node.ts';

export interface LocksOptions {
  /** How long each node may take to answer. Default: 2,000 with one node and 250 with several. */
  readonly timeoutMs?: number;
  /** Use a server even though its `allkeys-*` policy may evict locks and their counters. */
  readonly acceptEviction?: boolean;
}

export interface LockOptions {
  /** How long the lock outlives a holder that has died. A live holder renews it. Default: 10,000. */
  readonly ttlMs?: number;
  /** How long to keep trying. Default: 0, which tries once. */
  readonly waitMs?: number;
  /** Ends the wait. It has no effect once the lock is held. */
  readonly signal?: AbortSignal;
}

export interface Lease {
  /** Aborts with a `LockLostError` before the lock can have lapsed. Stop the work when it does. */
  readonly signal: AbortSignal;
  /** Higher than that of every earlier holder. Send it with each write, to a store that refuses lower ones. */
  readonly token: number;
}

export interface Lock extends Lease, AsyncDisposable {
  /** Rejects with a `LockLostError` if the lock may not have been held throughout. */
  release(): Promise<void>;
}

export interface Locks {
  /** Runs `work` under the lock. Rejects with `LockBusyError`, `LockLostError`, `RedisUnreachableError` or its error. */
  withLock<Result>(name: string, options: LockOptions, work: (lease: Lease) => Result): Promise<Awaited<Result>>;
  /** Takes the lock, and renews it until you release it. */
  acquire(name: string, options?: LockOptions): Promise<Lock>;
}

const REDLOCK_TIMEOUT_MS = 250;
const FIRST_RETRY_MS = 4;
const LONGEST_RETRY_MS = 100;
const LOCK_RULES = { ttlMs: timerMs(10), waitMs: between(0, Infinity), signal: abortSignal };

/** Locks on one Redis, or with Redlock on an array of independent masters. */
export function createLocks(redis: RedisClient | readonly RedisClient[], options: LocksOptions = {}): Locks {
  checkOptions('createLocks', options, { timeoutMs: timerMs(1), acceptEviction: flag });
  const clients = [redis].flat() as RedisClient[];
  if (clients.length === 0 || new Set(clients).size < clients.length)
    throw invalidArgument('createLocks: redis must list at least one client, and each only once');
  const timeoutMs = options.timeoutMs ?? (clients.length > 1 ? REDLOCK_TIMEOUT_MS : undefined);
  return locksOn(clients.map((client) => new LockNode(new Link(client, timeoutMs), options.acceptEviction)));
}

export function locksOn(nodes: readonly LockNode[]): Locks {
  let areVetted = nodes.length === 1;
  const acquire: Locks['acquire'] = async (name, options = {}) => {
    check("The lock's name", name, label);
    checkOptions(`Lock ${name}`, options, LOCK_RULES);
    if (!areVetted) await vet(nodes);
    areVetted = true;
    return waitForLock(nodes, name, options);
  };
  return {
    acquire,
    async withLock<Result>(
      name: string,
      options: LockOptions,
      work: (lease: Lease) => Result,
    ): Promise<Awaited<Result>> {
      check('withLock: work', work, callback);
      const { signal, token, release } = await acquire(name, options);
      let result: Awaited<Result>;
      try {
        result = await work({ signal, token });
      } catch (error) {
        await release().catch(ignore);
        // Node's own functions wrap the reason of an abort.
        throw signal.aborted && error instanceof Error && error.cause === signal.reason ? signal.reason : error;
      }
      await release();
      return result;
    },
  };
}

/** A majority would outvote one node that evicts, and nobody would learn of it. */
async function vet(nodes: readonly LockNode[]): Promise<void> {
  const errors = await Promise.all(nodes.map(({ guard }) => guard.check().catch((error: unknown) => error)));
  const refusal = errors.find((error) => error instanceof EvictionPolicyError);
  if (refusal) throw refusal;
}

async function waitForLock(nodes: readonly LockNode[], name: string, options: LockOptions): Promise<Lock> {
  const { ttlMs = 10_000, waitMs = 0, signal } = options;
  const giveUpAt = performance.now() + waitMs;
  for (let retryMs = FIRST_RETRY_MS; ; retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)) {
    signal?.throwIfAborted();
    const attempt = new Attempt(nodes, name, ttlMs);
    let failure: unknown;
    try {
      const token = await attempt.token();
      if (token > 0) return hold(attempt, name, ttlMs, token);
    } catch (error) {
      failure = error;
    }
    await attempt.withdraw();
    if (failure && !(failure instanceof RedisUnreachableError)) throw failure;
    const leftMs = giveUpAt - performance.now();
    if (leftMs <= 0) throw failure ?? new LockBusyError(`Lock ${name} is held by someone else`);
    // At random, so that rivals who split the nodes between them do not meet again.
    await sleep(Math.min(leftMs, retryMs * (0.5 + Math.random() / 2)), signal).catch(ignore);
  }
}

function hold(attempt: Attempt, name: string, ttlMs: number, token: number): Lock {
  const watchdog = new Watchdog(`Lock ${name}`, ttlMs, attempt.askedAt, () => attempt.renew());
  const finish = async (): Promise<void> => {
    watchdog.stop();
    if (watchdog.isOverdue) watchdog.lose('could not be renewed in time');
    if (!(await attempt.release())) watchdog.lose('was gone before its release');
    watchdog.signal.throwIfAborted();
  };
  let finished: Promise<void> | undefined;
  const release = (): Promise<void> => {
    finished ??= finish();
    return finished;
  };
  return { signal: watchdog.signal, token, release, [Symbol.asyncDispose]: release };
}
