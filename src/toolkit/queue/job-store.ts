import type { Link } from '../redis/link.ts';
import { CLOCK, essentialScript, script } from '../redis/script.ts';

export interface ClaimedJob {
  readonly id: string;
  readonly payload: string;
  readonly attempt: number;
  /** Proves the claim. A worker whose job has gone to another can no longer touch it. */
  readonly receipt: string;
}

interface Burial {
  readonly id: string;
  readonly attempts: number;
  readonly error: string;
  readonly failedAtMs: number;
}

export interface QueueCounts {
  /** Jobs that wait for their time or for a worker. */
  readonly waiting: number;
  /** Jobs that a worker has claimed. Those of a dead worker count until another takes them. */
  readonly running: number;
  readonly dead: number;
}

// due       sorted set  id, by the microsecond of its next delivery: its due time, or the end of the claim on it
// payloads  hash        id -> payload
// attempts  hash        id -> deliveries so far
// receipts  hash        id -> receipt, while it is claimed
// dead      list        a line of JSON (Burial), then the payload; oldest first
const KEY_NAMES = ['due', 'payloads', 'attempts', 'receipts', 'dead'];

const QUEUE = `${CLOCK}
local due, payloads, attempts, receipts, dead = unpack(KEYS)
local function schedule(id, delayMs)
  redis.call('ZADD', due, whole(nowUs + delayMs * 1000), id)
  -- Idle workers already wake for the first job, so only a new first one is news.
  if redis.call('ZRANK', due, id) == 0 then redis.pcall('PUBLISH', due, '') end
end
local function forget(id)
  redis.call('ZREM', due, id)
  for _, hash in ipairs({ payloads, attempts, receipts }) do redis.call('HDEL', hash, id) end
end
local function bury(id, reason)
  local burial = { id = id, attempts = tonumber(redis.call('HGET', attempts, id)), error = reason, failedAtMs = now }
  redis.call('RPUSH', dead, cjson.encode(burial) .. '\\n' .. redis.call('HGET', payloads, id))
  forget(id)
end`;
const IF_CLAIMED = `${QUEUE}
local id = ARGV[1]
if redis.call('HGET', receipts, id) ~= ARGV[2] then return 0 end`;

const ADD = script(
  QUEUE,
  `redis.call('HSETNX', payloads, ARGV[1], ARGV[2])
  if not redis.call('ZSCORE', due, ARGV[1]) then schedule(ARGV[1], tonumber(ARGV[3])) end`,
);
const CLAIM = essentialScript(
  QUEUE,
  `local receipt, count, visibilityMs, maxAttempts = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
  local jobs = {}
  for _, id in ipairs(redis.call('ZRANGE', due, '-inf', whole(nowUs), 'BYSCORE', 'LIMIT', 0, count)) do
    local payload = redis.call('HGET', payloads, id)
    if not payload then
      forget(id)
    elseif redis.call('HEXISTS', receipts, id) == 1 and (tonumber(redis.call('HGET', attempts, id)) or 0) >= maxAttempts then
      bury(id, 'The worker stopped answering')
    else
      redis.call('ZADD', due, whole(nowUs + visibilityMs * 1000), id)
      redis.call('HSET', receipts, id, receipt)
      jobs[#jobs + 1] = { id, payload, redis.call('HINCRBY', attempts, id, 1) }
    end
  end
  local first = redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
  return { jobs, first and math.max(0, math.ceil((first - nowUs) / 1000)) or -1 }`,
);
const RENEW = essentialScript(IF_CLAIMED, `redis.call('ZADD', due, whole(nowUs + ARGV[3] * 1000), id) return 1`);
const COMPLETE = essentialScript(IF_CLAIMED, 'forget(id)');
const RETRY = essentialScript(IF_CLAIMED, `redis.call('HDEL', receipts, id) schedule(id, tonumber(ARGV[3]))`);
const BURY = essentialScript(IF_CLAIMED, 'bury(id, ARGV[3])');
const CANCEL = essentialScript(
  QUEUE,
  `local id = ARGV[1]
  local dueAt = tonumber(redis.call('ZSCORE', due, id))
  if not dueAt or (dueAt > nowUs and redis.call('HEXISTS', receipts, id) == 1) then return 0 end
  forget(id)
  return 1`,
);
const COUNT = essentialScript(
  QUEUE,
  `local running = redis.call('HLEN', receipts)
  return { redis.call('ZCARD', due) - running, running, redis.call('LLEN', dead) }`,
);
const REVIVE = essentialScript(
  QUEUE,
  `local revived = 0
  for _ = 1, math.min(tonumber(ARGV[1]), redis.call('LLEN', dead)) do
    local letter = redis.call('LPOP', dead)
    local lineEnd = string.find(letter, '\\n', 1, true)
    local id = cjson.decode(string.sub(letter, 1, lineEnd - 1)).id
    if redis.call('HSETNX', payloads, id, string.sub(letter, lineEnd + 1)) == 1 then
      schedule(id, 0)
      revived = revived + 1
    else
      redis.call('RPUSH', dead, letter)
    end
  end
  return revived`,
);

/** A queue's keys, and the atomic steps of a job's life. All times are the server's. */
export class JobStore {
  readonly #link: Link;
  readonly #keys: string[];

  constructor(link: Link, name: string) {
    this.#link = link;
    this.#keys = KEY_NAMES.map((part) => `queue:{${name}}:${part}`);
  }

  /** Calls `wake` when a job has come to the front. */
  listen(wake: () => void): () => void {
    const { driver } = this.#link;
    return driver.listen(driver.keyPrefix + this.#keys[0], wake);
  }

  async add(id: string, payload: string, delayMs: number): Promise<void> {
    await this.#link.run(ADD, this.#keys, [id, payload, delayMs]);
  }

  async claim(
    receipt: string,
    count: number,
    visibilityMs: number,
    maxAttempts: number,
  ): Promise<{ jobs: ClaimedJob[]; nextDueInMs: number }> {
    const args = [receipt, count, visibilityMs, maxAttempts];
    const [rows, waitMs] = await this.#link.run<[string[][], number]>(CLAIM, this.#keys, args);
    const jobs = rows.map(([id, payload, attempt]) => ({ id, payload, attempt: Number(attempt), receipt }));
    return { jobs, nextDueInMs: waitMs < 0 ? Infinity : Number(waitMs) };
  }

  async renew({ id, receipt }: ClaimedJob, visibilityMs: number): Promise<boolean> {
    return Number(await this.#link.run(RENEW, this.#keys, [id, receipt, visibilityMs])) === 1;
  }

  async complete({ id, receipt }: ClaimedJob): Promise<void> {
    await this.#link.run(COMPLETE, this.#keys, [id, receipt]);
  }

  async retry({ id, receipt }: ClaimedJob, delayMs: number): Promise<void> {
    await this.#link.run(RETRY, this.#keys, [id, receipt, delayMs]);
  }

  async bury({ id, receipt }: ClaimedJob, reason: string): Promise<void> {
    await this.#link.run(BURY, this.#keys, [id, receipt, reason]);
  }

  async cancel(id: string): Promise<boolean> {
    return Number(await this.#link.run(CANCEL, this.#keys, [id])) === 1;
  }

  async counts(): Promise<QueueCounts> {
    const [waiting, running, dead] = (await this.#link.run<unknown[]>(COUNT, this.#keys)).map(Number);
    return { waiting, running, dead };
  }

  async dead(offset: number, count: number): Promise<(Burial & { payload: string })[]> {
    const letters = await this.#link.call<string[]>('lrange', this.#keys[4], offset, offset + count - 1);
    return letters.map((letter) => {
      const lineEnd = letter.indexOf('\n');
      return { ...JSON.parse(letter.slice(0, lineEnd)), payload: letter.slice(lineEnd + 1) };
    });
  }

  async revive(count: number): Promise<number> {
    return Number(await this.#link.run(REVIVE, this.#keys, [count]));
  }

  async discardDead(count: number): Promise<void> {
    await this.#link.call('ltrim', this.#keys[4], count, -1);
  }
}
