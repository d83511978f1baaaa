import { utf8Length } from '#runtime/bytes';
import { isBuffer, sleep, textOrBytes } from '#runtime/toolkit';
import { check, checkOptions, integer, type Rule, text, timerMs } from './options.ts';
import type { RedisClient } from './redis/clients.ts';
import { inTime } from './redis/late-steps.ts';
import { Link } from './redis/link.ts';
import { CLOCK, essentialScript } from './redis/script.ts';

export interface BigKey {
  /** Bytes if the name is not UTF-8. */
  readonly key: string | Buffer;
  readonly type: string;
  /** The elements of a collection, or the bytes of a string. */
  readonly length: number;
  /** The server's estimate of the memory it takes. */
  readonly bytes: number;
}

export interface FindBigKeysOptions {
  /** A key is big if it takes this much memory. Default: 1 MiB. */
  readonly minBytes?: number;
  /** A collection is also big if it has this many elements. Default: 5,000. */
  readonly minElements?: number;
  /** A pattern as for SCAN. Default: every key. */
  readonly match?: string;
  /** How many of the biggest to return. Default: 100. */
  readonly limit?: number;
  /** How long Redis may take to answer. Default: 2,000. */
  readonly timeoutMs?: number;
}

export interface DeleteInBatchesOptions {
  /** Elements for each step. Default: 500. */
  readonly batchSize?: number;
  /** A rest between steps. Default: 0. */
  readonly pauseMs?: number;
  /** How long Redis may take to answer. Default: 2,000. */
  readonly timeoutMs?: number;
}

const LENGTH = `
local function lengthOf(key, kind)
  local command = ({ string = 'STRLEN', list = 'LLEN', hash = 'HLEN', set = 'SCARD', zset = 'ZCARD', stream = 'XLEN',
    array = 'ARCOUNT' })[kind]
  return command and redis.call(command, key) or 0
end`;

// Names leave in hex, since the clients would decode them as UTF-8.
// A key that this user may not read, or whose slot has just moved away, is passed over.
const MEASURE = `#!lua flags=no-writes,allow-cross-slot-keys
${LENGTH}
local page = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 200)
local found = {}
for _, key in ipairs(page[2]) do
  local kind = redis.pcall('TYPE', key).ok
  if kind and kind ~= 'none' then
    local length, bytes = lengthOf(key, kind), redis.call('MEMORY', 'USAGE', key) or 0
    if bytes >= tonumber(ARGV[3]) or (kind ~= 'string' and length >= tonumber(ARGV[4])) then
      local hex = string.gsub(key, '.', function(char) return string.format('%02x', string.byte(char)) end)
      found[#found + 1] = { hex, kind, length, bytes }
    end
  end
end
return { page[1], found }`;

const KEY = `${LENGTH}
local key = KEYS[1]
local kind = redis.call('TYPE', key).ok
local length = kind == 'string' and 1 or lengthOf(key, kind)`;
const COUNT = essentialScript(KEY, 'return length');
// It answers with how many elements it removed and how many are left. A key that is already a batch shorter than the
// caller last saw it has had this step, or is a new key under the old name.
const SHRINK = essentialScript(
  CLOCK,
  KEY,
  inTime(`local count, lastSeen = tonumber(ARGV[1]), tonumber(ARGV[3])
  if length > 0 and length <= lastSeen - count then return { 0, length } end
  if length <= count or ARGV[2] == 'last' then
    redis.call('UNLINK', key)
    return { length, 0 }
  end
  if kind == 'list' then redis.call('LTRIM', key, count, -1)
  elseif kind == 'set' then redis.call('SPOP', key, count)
  elseif kind == 'zset' then redis.call('ZREMRANGEBYRANK', key, 0, count - 1)
  elseif kind == 'stream' then redis.call('XTRIM', key, 'MAXLEN', length - count)
  elseif kind == 'array' then
    -- Lua's numbers round the highest indexes, so such an array is deleted whole.
    local last = redis.call('ARSCAN', key, 0, '9007199254740991', 'LIMIT', count)[count]
    if not last then
      redis.call('UNLINK', key)
      return { length, 0 }
    end
    redis.call('ARDELRANGE', key, 0, string.format('%.0f', last[1]))
  else redis.call('HDEL', key, unpack(redis.call('HRANDFIELD', key, count))) end
  return { count, length - count }`),
);

const keyName: Rule = {
  expected: 'a string or a Buffer',
  accepts: (value) => text.accepts(value) || isBuffer(value),
};

/** Scans every master, a page at a time, and resolves to the big keys, biggest first. */
export async function findBigKeys(redis: RedisClient, options: FindBigKeysOptions = {}): Promise<BigKey[]> {
  const rules = {
    minBytes: integer(0),
    minElements: integer(0),
    match: text,
    limit: integer(1),
    timeoutMs: timerMs(1),
  };
  checkOptions('findBigKeys', options, rules);
  const { minBytes = 2 ** 20, minElements = 5000, match = '*', limit = 100 } = options;
  const link = new Link(redis, options.timeoutMs);
  const { keyPrefix } = link.driver;
  const filter = [keyPrefix.replace(/[\\*?[\]]/g, '\\$&') + match, String(minBytes), String(minElements)];
  // By name, because SCAN can return a key twice.
  let found = new Map<string, BigKey>();
  const biggest = (): [string, BigKey][] => [...found].sort(([, a], [, b]) => b.bytes - a.bytes).slice(0, limit);
  for (const send of await link.masters()) {
    let cursor = '0';
    do {
      const [next, rows] = (await send(['eval', MEASURE, '0', cursor, ...filter])) as [string, string[][]];
      for (const [hex, type, length, bytes] of rows) {
        const key = textOrBytes(hex.slice(2 * utf8Length(keyPrefix)));
        found.set(hex, { key, type, length: Number(length), bytes: Number(bytes) });
      }
      if (found.size > 2 * limit) found = new Map(biggest());
      cursor = next;
    } while (cursor !== '0');
  }
  return biggest().map(([, bigKey]) => bigKey);
}

/** Deletes a key of any type a few elements at a time, and resolves to how many there were. A string counts as one. */
export async function deleteInBatches(
  redis: RedisClient,
  key: string | Buffer,
  options: DeleteInBatchesOptions = {},
): Promise<number> {
  check('deleteInBatches: key', key, keyName);
  checkOptions('deleteInBatches', options, { batchSize: integer(1, 5000), pauseMs: timerMs(0), timeoutMs: timerMs(1) });
  const { batchSize = 500, pauseMs = 0 } = options;
  const link = new Link(redis, options.timeoutMs);
  let lastSeen = Number(await link.runWhole(COUNT, [key], []));
  // Writers could keep the key growing for ever, so the work is bounded by the size that it had at first.
  let firstLength = Infinity;
  for (let total = 0; ; ) {
    const step = total >= firstLength ? 'last' : 'next';
    const [removed, left] = (await link.runInTime<unknown[]>(SHRINK, [key], [batchSize, step, lastSeen])).map(Number);
    // The answer to a repeat leaves out what the first run removed.
    const gone = Math.max(removed, lastSeen - left);
    if (total === 0) firstLength = gone + left;
    total += gone;
    lastSeen = left;
    if (left === 0) return total;
    if (pauseMs > 0) await sleep(pauseMs);
  }
}
