import { hashText } from '#runtime/toolkit';
import { invalidArgument } from '../errors.ts';
import { check, text } from '../options.ts';
import { inTime, LEASE_NAMES } from '../redis/late-steps.ts';
import type { Link } from '../redis/link.ts';
import { CLOCK, essentialScript, type Script, script } from '../redis/script.ts';
import { repeat } from '../repeat.ts';
import type { Report } from '../report.ts';
import { keepRenewing, newOwner } from '../watchdog.ts';
import type { BloomOptions } from './cache-options.ts';

// A filter is one string: a header of 64 bytes, then the bits.
//
//   bitCount,hashCount,begunAt,builder,  (padded)  | bits ...
//
// It is built under a second key and renamed when complete, and nothing else creates either key. So a filter that
// exists is whole, and one that was evicted lets every id through. New ids go into both keys.
const HEADER_BYTES = 64;
const MOST_BITS = 2 ** 32 - HEADER_BYTES * 8;
const IDS_PER_STEP = 250;
const RETRY_MS = 1000;

const FILTER = `${CLOCK}
local live, draft = KEYS[1], KEYS[2]
local function open(key)
  local header = redis.call('GETRANGE', key, 0, ${HEADER_BYTES - 1})
  local bits, hashes, begunAt, builder = string.match(header, '^(%d+),(%d+),(%d+),([^,]*),')
  return bits and { key = key, bits = tonumber(bits), hashes = tonumber(hashes), age = math.max(0, now - begunAt), builder = builder }
end
-- An id is two hashes, at ARGV[at] and the next, from which all its bits follow.
local function bitOf(filter, at, round)
  return ${HEADER_BYTES * 8} + (ARGV[at] + round * ARGV[at + 1] + round * round * round) % filter.bits
end
local function add(filter, from)
  for at = from, #ARGV, 2 do
    for round = 1, filter.hashes do redis.call('SETBIT', filter.key, bitOf(filter, at, round), 1) end
  end
end`;
const IF_BUILDER = `${FILTER}
local filter = open(draft)
if not filter or filter.builder ~= ARGV[1] then return 0 end`;

const TEST = essentialScript(
  FILTER,
  `local filter = open(live)
  if not filter then return { 1, -1 } end
  for round = 1, filter.hashes do
    if redis.call('GETBIT', live, bitOf(filter, 1, round)) == 0 then return { 0, filter.age } end
  end
  return { 1, filter.age }`,
);
const ADD = essentialScript(
  FILTER,
  `for _, key in ipairs(KEYS) do
    local filter = open(key)
    if filter then add(filter, 1) end
  end`,
);
// It answers with the builder's name, or with none if no build is needed or another is under way.
const BEGIN = script(
  FILTER,
  LEASE_NAMES,
  inTime(`local current, begun = open(live), open(draft)
  if begun and isLeaseOf(ARGV[1], begun.builder) then return begun.builder end
  if current and current.age < tonumber(ARGV[5]) then return '' end
  local builder = leaseNameFor(ARGV[1])
  local header = ARGV[3] .. ',' .. ARGV[4] .. ',' .. whole(now) .. ',' .. builder .. ','
  if not redis.call('SET', draft, header, 'NX', 'PX', ARGV[2]) then return '' end
  redis.call('SETBIT', draft, ${HEADER_BYTES * 8} + ARGV[3] - 1, 0)
  return builder`),
);
const EXTEND = essentialScript(IF_BUILDER, `add(filter, 3) return redis.call('PEXPIRE', draft, ARGV[2])`);
const FINISH = essentialScript(IF_BUILDER, `redis.call('RENAME', draft, live) redis.call('PERSIST', live) return 1`);
const DISCARD = essentialScript(IF_BUILDER, `return redis.call('DEL', draft)`);
const DROP = essentialScript(`return redis.call('UNLINK', KEYS[1], KEYS[2])`);

/** Tells which ids the source surely lacks. It builds itself, in the background, when it is missing or old. */
export class BloomFilter {
  readonly #link: Link;
  readonly #keys: string[];
  readonly #options: BloomOptions;
  readonly #leaseMs: number;
  readonly #report: Report;
  readonly #shape: [bitCount: number, hashCount: number];
  #building: Promise<unknown> | undefined;
  #nextBuildAt = 0;
  #failedAdditions = 0;
  #stopDropping: (() => Promise<void>) | undefined;
  #isClosed = false;

  constructor(link: Link, name: string, options: BloomOptions, leaseMs: number, report: Report) {
    const { expectedIds, falsePositiveRate = 0.01 } = options;
    const hashCount = -Math.log2(falsePositiveRate);
    const bitCount = Math.ceil((expectedIds * hashCount) / Math.LN2);
    if (bitCount > MOST_BITS)
      throw invalidArgument('createCache: bloom: expectedIds needs a filter of more than 512 MB');
    this.#link = link;
    this.#keys = [`bloom:{${name}}:live`, `bloom:{${name}}:draft`];
    this.#options = options;
    this.#leaseMs = leaseMs;
    this.#report = report;
    this.#shape = [bitCount, Math.round(hashCount)];
  }

  async mayHave(id: string): Promise<boolean> {
    if (this.#failedAdditions > 0) return true;
    const { rebuildMs = 3_600_000 } = this.#options;
    const [verdict, ageMs] = (await this.#link.run<unknown[]>(TEST, this.#keys, hashesOf(id))).map(Number);
    if (ageMs < 0 || ageMs >= rebuildMs) this.#buildSoon(rebuildMs);
    return verdict === 1;
  }

  /** Call it after the source has the ids: a build that begins later then finds them there. */
  async add(ids: readonly string[]): Promise<void> {
    try {
      await this.#link.run(ADD, this.#keys, ids.flatMap(hashesOf));
    } catch (error) {
      this.#failedAdditions++;
      if (!this.#isClosed) this.#stopDropping ??= repeat(RETRY_MS, () => this.#drop(), this.#report);
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.#building, this.#stopDropping?.()]);
  }

  /** A filter that missed an id would reject it, so it has to go as soon as Redis is back. */
  async #drop(): Promise<void> {
    const covered = this.#failedAdditions;
    if (covered === 0) return;
    await this.#link.run(DROP, this.#keys);
    this.#failedAdditions -= covered;
  }

  #buildSoon(rebuildMs: number): void {
    if (this.#building || this.#isClosed || performance.now() < this.#nextBuildAt) return;
    const begunAt = performance.now();
    this.#building = this.#build(rebuildMs)
      .catch(this.#report)
      .finally(() => {
        // Listing every id is costly, so a build that keeps failing or being evicted may take only a tenth of the time.
        this.#nextBuildAt = performance.now() + Math.max(RETRY_MS, 9 * (performance.now() - begunAt));
        this.#building = undefined;
      });
  }

  async #build(rebuildMs: number): Promise<void> {
    const request = [newOwner(), this.#leaseMs, ...this.#shape, rebuildMs];
    const builder = await this.#link.runInTime<string>(BEGIN, this.#keys, request);
    if (!builder) return;
    const step = async (action: Script, args: number[] = []): Promise<boolean> =>
      Number(await this.#link.run(action, this.#keys, [builder, this.#leaseMs, ...args])) === 1;
    const stopRenewing = keepRenewing(this.#leaseMs, () => step(EXTEND));
    let isComplete = false;
    try {
      isComplete = await this.#copyIds((hashes) => step(EXTEND, hashes));
    } finally {
      stopRenewing();
      await step(isComplete ? FINISH : DISCARD);
    }
  }

  async #copyIds(send: (hashes: number[]) => Promise<boolean>): Promise<boolean> {
    const hashes: number[] = [];
    for await (const id of await this.#options.ids()) {
      check('Each id from bloom.ids', id, text);
      if (this.#isClosed) return false;
      if (hashes.push(...hashesOf(id)) >= 2 * IDS_PER_STEP && !(await send(hashes.splice(0)))) return false;
    }
    return send(hashes);
  }
}

/** 40 bits each, so that Lua's doubles hold the sums exactly. */
function hashesOf(id: string): number[] {
  const digest = hashText(id);
  return [Number.parseInt(digest.slice(0, 10), 16), Number.parseInt(digest.slice(10, 20), 16)];
}
