import { RedisUnreachableError } from '../errors.ts';
import { inTime, LEASE_NAMES } from '../redis/late-steps.ts';
import type { Link } from '../redis/link.ts';
import { CLOCK, essentialScript, NOW, type Script, script } from '../redis/script.ts';
import { ignore } from '../report.ts';
import { newOwner } from '../watchdog.ts';
import type { CacheOptions } from './cache-options.ts';

// An entry is one string, with times in the server's milliseconds:
//
//   refreshAt,staleAt,leaseUntil,owner|payload
//
// The lease to load an entry lives in the entry, and only its owner can store. So whatever removes an entry, be it an
// invalidation, an eviction or a flush, also takes the right to store from every load that began before.

/** The payloads for the two ways that a source says it lacks an id. */
export const ABSENT = '-';
export const NULL = '0';

export const isMiss = (payload: string): boolean => payload === ABSENT || payload === NULL;

export type Claim =
  | { readonly state: 'fresh'; readonly payload: string }
  | { readonly state: 'granted' | 'held'; readonly owner: string };

const NEVER = 9e12;
const RETRY_REFRESH_MS = 1000;
const SKEW_LIFE_MS = 1000;

const ENTRY = `${CLOCK} ${LEASE_NAMES}
local key, caller, leaseMs, graceMs = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local text = redis.call('GET', key) or ''
local refreshAt, staleAt, leaseUntil, owner, start = string.match(text, '^(%d+),(%d+),(%d+),([^|]*)|()')
local payload = start and string.sub(text, start) or ''
refreshAt, staleAt, leaseUntil = tonumber(refreshAt or 0), tonumber(staleAt or 0), tonumber(leaseUntil or 0)
local function save()
  local hasValue = payload ~= '' and payload ~= '${ABSENT}' and payload ~= '${NULL}'
  local dropAt = staleAt + (hasValue and graceMs or 0)
  if dropAt <= now then payload, refreshAt, staleAt = '', 0, 0 end
  dropAt = math.max(dropAt, leaseUntil)
  if dropAt <= now then return redis.call('DEL', key) end
  local entry = string.format('%.0f,%.0f,%.0f,', refreshAt, staleAt, leaseUntil) .. owner .. '|' .. payload
  if staleAt >= ${NEVER} then return redis.call('SET', key, entry) end
  redis.call('SET', key, entry, 'PXAT', whole(dropAt))
end
local function lease()
  if not isLeaseOf(caller, owner) then owner = leaseNameFor(caller) end
  leaseUntil = now + leaseMs
  save()
  return owner
end`;
const IF_OWNER = `${ENTRY}
if owner ~= caller then return 0 end`;

const CLAIM = script(
  ENTRY,
  inTime(`if now < (ARGV[4] == 'refresh' and refreshAt or staleAt) then return { now, 'fresh', payload } end
  if now < leaseUntil and not isLeaseOf(caller, owner) then return { now, 'held', owner } end
  return { now, 'granted', lease() }`),
);
const SEIZE = essentialScript(ENTRY, inTime(`payload, refreshAt, staleAt = '', 0, 0 return lease()`));
const RENEW = essentialScript(IF_OWNER, 'lease() return 1');
// A repeat finds its own value in place.
const STORE = script(
  ENTRY,
  `if owner ~= caller then return owner == '' and payload == ARGV[4] and 1 or 0 end
  payload, owner, leaseUntil = ARGV[4], '', 0
  refreshAt, staleAt = now + ARGV[5], math.min(now + ARGV[6], ${NEVER})
  save()
  return 1`,
);
// The entry keeps a trace of who gave up, so that a repeat gets the same answer.
const ABANDON = essentialScript(
  ENTRY,
  `if owner == '!' .. caller then return payload end
  if not isLeaseOf(caller, owner) then return '' end
  owner, leaseUntil, refreshAt = '!' .. caller, 0, math.min(staleAt, now + ${RETRY_REFRESH_MS})
  save()
  return payload`,
);

type Timing = Omit<CacheOptions<unknown>, 'load' | 'loadMany' | 'codec'>;

/** A cache's entries in Redis, and their leases. */
export class Entries {
  readonly leaseMs: number;
  readonly #link: Link;
  readonly #timing: Timing;
  readonly #keyStart: string;
  /** What to add to this machine's clock to get the server's. */
  #skewMs = 0;
  #skewKnownUntil = 0;
  /** Elsewhere the TTL ends an entry's freshness, and a wrong skew can only move an early refresh. */
  readonly #keepsStaleEntries: boolean;

  constructor(link: Link, timing: Timing) {
    this.leaseMs = timing.leaseMs ?? 5000;
    this.#link = link;
    this.#timing = timing;
    this.#keyStart = `cache:${timing.name}:{`;
    this.#keepsStaleEntries = Boolean(timing.neverExpire || timing.staleIfErrorMs);
  }

  read(id: string): Promise<string | null> {
    return this.#withSkew(id, this.#link.get(this.#key(id)));
  }

  readMany(ids: readonly string[]): Promise<(string | null)[]> {
    return this.#withSkew(ids[0], this.#link.getMany(ids.map((id) => this.#key(id))));
  }

  /** What to do with an entry that was read: serve it, serve and refresh it, or neither. */
  judge(entry: string): 'fresh' | 'aging' | 'stale' {
    const now = Date.now() + this.#skewMs;
    if (now < leadingNumber(entry)) return 'fresh';
    const [, staleAt, leaseUntil] = entry.split(',', 3).map(Number);
    if (now < staleAt) return now < leaseUntil ? 'fresh' : 'aging';
    return 'stale';
  }

  payloadOf(entry: string): string {
    return entry.slice(entry.indexOf('|') + 1);
  }

  /** Takes the lease, unless the entry needs no load or another has it. */
  async claim(id: string, purpose: 'fill' | 'refresh'): Promise<Claim> {
    const [now, state, detail] = await this.#askForLease<[number, Claim['state'], string]>(CLAIM, id, purpose);
    this.#learnSkew(now);
    return state === 'fresh' ? { state, payload: detail } : { state, owner: detail };
  }

  /** Empties the entry, takes its lease from whoever has it, and resolves to the new owner. */
  seize(id: string): Promise<string> {
    return this.#askForLease(SEIZE, id);
  }

  async renew(id: string, owner: string): Promise<boolean> {
    return Number(await this.#run(RENEW, id, owner)) === 1;
  }

  /** Stores and ends the lease, or resolves to false if the lease is gone. */
  async store(id: string, owner: string, payload: string): Promise<boolean> {
    const { ttlMs, jitter = 0.1, refreshAhead = 0.1, missTtlMs = Math.min(ttlMs, 5000), neverExpire } = this.#timing;
    const lifeMs = (isMiss(payload) ? missTtlMs : ttlMs) * (1 - jitter * Math.random());
    const times = isMiss(payload) ? [lifeMs, lifeMs] : [lifeMs * (1 - refreshAhead), neverExpire ? NEVER : lifeMs];
    return Number(await this.#run(STORE, id, owner, payload, ...times)) === 1;
  }

  /** Ends the lease without a new value, and resolves to the old one if that may still be served. */
  async abandon(id: string, owner: string): Promise<string | undefined> {
    const payload = await this.#run<string>(ABANDON, id, owner);
    return payload === '' || isMiss(payload) ? undefined : payload;
  }

  async delete(id: string): Promise<void> {
    await this.#link.call('del', this.#key(id));
  }

  #key(id: string): string {
    return `${this.#keyStart}${id}}`;
  }

  #run<Reply>(step: Script, id: string, owner: string, ...args: (string | number)[]): Promise<Reply> {
    return this.#link.run(step, [this.#key(id)], [...this.#leaseArguments(owner), ...args]);
  }

  async #askForLease<Reply>(step: Script, id: string, ...args: string[]): Promise<Reply> {
    const keys = [this.#key(id)];
    const leaseArguments = this.#leaseArguments(newOwner());
    try {
      return await this.#link.runInTime(step, keys, [...leaseArguments, ...args]);
    } catch (error) {
      // If only the reply was lost, readers would wait for a lease that nobody uses.
      if (error instanceof RedisUnreachableError) this.#link.runWhole(ABANDON, keys, leaseArguments).catch(ignore);
      throw error;
    }
  }

  #leaseArguments(caller: string): (string | number)[] {
    return [caller, this.leaseMs, this.#timing.staleIfErrorMs ?? 0];
  }

  #withSkew<Reply>(id: string, reply: Promise<Reply>): Promise<Reply> {
    if (!this.#keepsStaleEntries || performance.now() < this.#skewKnownUntil) return reply;
    const learnt = this.#link.run<number>(NOW, [this.#key(id)]).then((now) => this.#learnSkew(now));
    return Promise.all([reply, learnt]).then(([value]) => value);
  }

  #learnSkew(serverNow: number): void {
    this.#skewMs = Number(serverNow) - Date.now();
    this.#skewKnownUntil = performance.now() + SKEW_LIFE_MS;
  }
}

/** Several times quicker than `parseInt` at 13 digits, and on the way of every hit. */
function leadingNumber(text: string): number {
  let number = 0;
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 48;
    if (digit < 0 || digit > 9) break;
    number = number * 10 + digit;
  }
  return number;
}
