import { hashText } from '#runtime/toolkit';
import { EvictionGuard } from '../redis/eviction-guard.ts';
import { inTime, RECENT_CALLS } from '../redis/late-steps.ts';
import type { Link } from '../redis/link.ts';
import { CLOCK, essentialScript, SERIES } from '../redis/script.ts';
import { ignore } from '../report.ts';

/** One try at one lock. */
export interface Bid {
  readonly keys: readonly [lock: string, counter: string, releases: string];
  readonly owner: string;
  readonly ttlMs: number;
}

// A repeat finds its owner's lock, or else the record of its release.
const ACQUIRE = essentialScript(
  CLOCK,
  SERIES,
  RECENT_CALLS,
  inTime(`if recall(ARGV[1]) then return 0 end
  if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) or redis.call('GET', KEYS[1]) == ARGV[1] then
    return nextOf(KEYS[2])
  end`),
);
const RELEASE = essentialScript(
  CLOCK,
  RECENT_CALLS,
  `local wasHeld = redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or recall(ARGV[1]) or 0
  remember(ARGV[1], wasHeld, now + ARGV[2])
  return wasHeld`,
);
const IF_OWNER = `if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end`;
const RENEW = essentialScript(IF_OWNER, `return redis.call('PEXPIRE', KEYS[1], ARGV[2])`);
const DELETE = essentialScript(IF_OWNER, `return redis.call('DEL', KEYS[1])`);
const RAISE = essentialScript(
  IF_OWNER,
  `if (tonumber(redis.call('GET', KEYS[2])) or 0) < tonumber(ARGV[2]) then redis.call('SET', KEYS[2], ARGV[2]) end
  return 1`,
);

/**
 * Counters never expire, so one for each name would pile up for ever. Names share 256 of them instead, and a lock
 * has its counter's hash tag so that both are in one cluster slot.
 */
export function keysOfLock(name: string): Bid['keys'] {
  const tag = hashText(name).slice(0, 2);
  return [`lock:{${tag}}:${name}`, `fence:{${tag}}`, `fence:{${tag}}:calls`];
}

/** One master's part in a lock. Each step answers 0 for no. */
export class LockNode {
  readonly guard: EvictionGuard;
  readonly #link: Link;

  constructor(link: Link, acceptEviction?: boolean) {
    this.#link = link;
    this.guard = new EvictionGuard(link, 'locks and their fencing counters', acceptEviction);
  }

  /** Answers with this node's next token. */
  async acquire({ keys, owner, ttlMs }: Bid): Promise<number> {
    await this.guard.check();
    return Number(await this.#link.runInTime(ACQUIRE, keys, [owner, ttlMs]));
  }

  async raiseCounter({ keys, owner }: Bid, token: number): Promise<number> {
    return Number(await this.#link.run(RAISE, keys.slice(0, 2), [owner, token]));
  }

  async renew({ keys, owner, ttlMs }: Bid): Promise<number> {
    return Number(await this.#link.run(RENEW, [keys[0]], [owner, ttlMs]));
  }

  async release({ keys, owner }: Bid): Promise<number> {
    try {
      return Number(await this.#link.run(RELEASE, keys, [owner, this.#link.timeoutMs]));
    } catch (error) {
      // This gets through where the release may not: it needs no cached script, and with one key no settled slot.
      this.#link.runWhole(DELETE, [keys[0]], [owner]).catch(ignore);
      throw error;
    }
  }
}
