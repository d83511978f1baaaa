import { check, text } from '../options.ts';
import { inTime } from '../redis/late-steps.ts';
import type { Link } from '../redis/link.ts';
import { CLOCK, script } from '../redis/script.ts';
import { repeat } from '../repeat.ts';
import type { Report } from '../report.ts';
import { newOwner } from '../watchdog.ts';
import type { HotSetOptions } from './cache-options.ts';

/** Makes sure that ids are cached, and resolves to whether the source has each. */
type Warm = (ids: string[]) => Promise<boolean[]>;

const SEND_USES_MS = 1000;
const WARM_AT_ONCE = 50;

const TOUCH = script(
  CLOCK,
  `for i = 2, #ARGV do redis.call('ZADD', KEYS[1], 'GT', whole(nowUs - #ARGV + i), ARGV[i]) end
  redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -1 - ARGV[1])`,
);
// The second key lets one process take each turn.
const BEGIN_TURN = script(
  CLOCK,
  inTime(`if redis.call('SET', KEYS[2], ARGV[3], 'NX', 'PX', ARGV[1]) then
    redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -1 - ARGV[2])
  elseif redis.call('GET', KEYS[2]) ~= ARGV[3] then
    return -1
  end
  return redis.call('ZCARD', KEYS[1])`),
);
// Newcomers rank below every id that was really used.
const REFILL = script(
  `for i = 2, #ARGV do
    if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then break end
    redis.call('ZADD', KEYS[1], 'NX', 0, ARGV[i])
  end`,
);

/** A sorted set of the most recently used ids, whose entries are kept loaded. */
export class HotSet {
  readonly #link: Link;
  readonly #keys: string[];
  readonly #options: HotSetOptions;
  readonly #size: number;
  readonly #warm: Warm;
  /** Oldest first. They are sent in batches, so that a hit stays one round trip. */
  readonly #uses = new Set<string>();
  readonly #stops: (() => Promise<void>)[];

  constructor(link: Link, name: string, options: HotSetOptions, warm: Warm, report: Report) {
    const { size = 1000, everyMs = 60_000 } = options;
    this.#link = link;
    this.#keys = [`hot:{${name}}:ids`, `hot:{${name}}:turn`];
    this.#options = options;
    this.#size = size;
    this.#warm = warm;
    this.#stops = [
      repeat(SEND_USES_MS, () => this.#sendUses(), report),
      repeat(everyMs, () => this.#takeTurn(everyMs), report),
    ];
  }

  touch(id: string): void {
    this.#uses.delete(id);
    this.#uses.add(id);
    if (this.#uses.size < 2 * this.#size) return;
    for (const cold of [...this.#uses].slice(0, this.#size)) this.#uses.delete(cold);
  }

  /** Hottest first. */
  async ids(): Promise<string[]> {
    await this.#sendUses();
    return this.#link.call('zrevrange', this.#keys[0], 0, -1);
  }

  async close(): Promise<void> {
    await Promise.all(this.#stops.map((stop) => stop()));
  }

  async #sendUses(): Promise<void> {
    const ids = [...this.#uses].slice(-this.#size);
    this.#uses.clear();
    if (ids.length > 0) await this.#link.run(TOUCH, this.#keys, [this.#size, ...ids]);
  }

  async #takeTurn(everyMs: number): Promise<void> {
    const size = this.#size;
    const { refill, drop = Math.ceil(size / 5) } = this.#options;
    await this.#sendUses();
    const kept = Number(await this.#link.runInTime(BEGIN_TURN, this.#keys, [everyMs, size - drop, newOwner()]));
    if (kept < 0) return;
    const newcomers = kept < size ? [...(await refill(size - kept))] : [];
    for (const id of newcomers) check('Each id from hotSet.refill', id, text);
    await this.#link.run(REFILL, this.#keys, [size, ...newcomers.slice(0, size)]);
    const ids = await this.ids();
    for (let start = 0; start < ids.length; start += WARM_AT_ONCE) {
      const batch = ids.slice(start, start + WARM_AT_ONCE);
      const exists = await this.#warm(batch);
      const gone = batch.filter((_, index) => !exists[index]);
      if (gone.length > 0) await this.#link.call('zrem', this.#keys[0], ...gone);
    }
  }
}
