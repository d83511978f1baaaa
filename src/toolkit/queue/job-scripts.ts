import { inTime, once, RECENT_CALLS } from '../redis/late-steps.ts';
import { CLOCK, essentialScript, script } from '../redis/script.ts';

// due       sorted set  id, by the microsecond of its next delivery: its due time, or the end of the claim on it
// payloads  hash        id -> payload
// attempts  hash        id -> deliveries so far
// receipts  hash        id -> receipt, while it is claimed. A '?' comes first until the worker confirms the claim.
// dead      list        a line of JSON (Burial), then the payload; oldest first
// calls     sorted set  the recent calls, so that a repeat changes nothing
export const KEY_NAMES = ['due', 'payloads', 'attempts', 'receipts', 'dead', 'calls'];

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
// A claim counts as an attempt only once its worker is heard from, since the reply with the job may have been lost.
const CHECK_CLAIM = `local id, receipt = ARGV[1], ARGV[2]
local held = redis.call('HGET', receipts, id)
if held == '?' .. receipt then
  redis.call('HSET', receipts, id, receipt)
  redis.call('HINCRBY', attempts, id, 1)
elseif held ~= receipt then
  return 0
end`;
const IF_CLAIMED = `${QUEUE}\n${CHECK_CLAIM}`;
const EXTEND_CLAIM = `redis.call('ZADD', due, whole(nowUs + ARGV[3] * 1000), id) return 1`;
const UNCONFIRMED = `${QUEUE}
local receipt = ARGV[1]
local function unconfirmedIds()
  local ids, claims = {}, redis.call('HGETALL', receipts)
  for i = 1, #claims, 2 do
    if claims[i + 1] == '?' .. receipt then ids[#ids + 1] = claims[i] end
  end
  return ids
end`;

export const ADD = script(
  QUEUE,
  once(`local isNew = redis.call('HSETNX', payloads, ARGV[1], ARGV[2])
  if not redis.call('ZSCORE', due, ARGV[1]) then schedule(ARGV[1], tonumber(ARGV[3])) end
  return isNew`),
);
// A receipt is spent on one batch of jobs. A repeat gets that batch again, less what has been confirmed.
export const CLAIM = essentialScript(
  UNCONFIRMED,
  RECENT_CALLS,
  inTime(`local count, visibilityMs, maxAttempts = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
  local isSpent = recall(receipt)
  local ids = (isSpent or ARGV[5] == 'again') and unconfirmedIds() or {}
  if #ids == 0 and not isSpent then ids = redis.call('ZRANGE', due, '-inf', whole(nowUs), 'BYSCORE', 'LIMIT', 0, count) end
  local jobs = {}
  for _, id in ipairs(ids) do
    local payload, held = redis.call('HGET', payloads, id), redis.call('HGET', receipts, id)
    local delivered = tonumber(redis.call('HGET', attempts, id)) or 0
    if not payload then
      forget(id)
    elseif held and string.sub(held, 1, 1) ~= '?' and delivered >= maxAttempts then
      bury(id, 'The worker stopped answering')
    else
      redis.call('ZADD', due, whole(nowUs + visibilityMs * 1000), id)
      redis.call('HSET', receipts, id, '?' .. receipt)
      jobs[#jobs + 1] = { id, payload, delivered + 1 }
    end
  end
  isSpent = isSpent or #jobs > 0
  if isSpent then remember(receipt, 0, deadline) end
  local first = redis.call('ZRANGE', due, 0, 0, 'WITHSCORES')[2]
  return { jobs, first and math.max(0, math.ceil((first - nowUs) / 1000)) or -1, isSpent and 1 or 0 }`),
);
export const GIVE_BACK = essentialScript(
  UNCONFIRMED,
  RECENT_CALLS,
  `for _, id in ipairs(unconfirmedIds()) do
    redis.call('HDEL', receipts, id)
    schedule(id, 0)
  end
  remember(receipt, 0, now + ARGV[2])`,
);
// A repeat must say yes even if the claim has lapsed since: the attempt was counted, so the handler has to run.
export const CONFIRM = essentialScript(QUEUE, once(`${CHECK_CLAIM}\n${EXTEND_CLAIM}`));
export const RENEW = essentialScript(IF_CLAIMED, EXTEND_CLAIM);
export const COMPLETE = essentialScript(IF_CLAIMED, 'forget(id)');
export const RETRY = essentialScript(IF_CLAIMED, `redis.call('HDEL', receipts, id) schedule(id, tonumber(ARGV[3]))`);
export const RESCHEDULE = essentialScript(
  IF_CLAIMED,
  `redis.call('HDEL', receipts, id)
  redis.call('HDEL', attempts, id)
  if ARGV[4] then redis.call('HSET', payloads, id, ARGV[4]) end
  schedule(id, tonumber(ARGV[3]))`,
);
export const BURY = essentialScript(IF_CLAIMED, 'bury(id, ARGV[3])');
export const CANCEL = essentialScript(
  QUEUE,
  once(`local id = ARGV[1]
  local dueAt = tonumber(redis.call('ZSCORE', due, id))
  if not dueAt or (dueAt > nowUs and redis.call('HEXISTS', receipts, id) == 1) then return 0 end
  forget(id)
  return 1`),
);
export const COUNT = essentialScript(
  QUEUE,
  `local running = redis.call('HLEN', receipts)
  return { redis.call('ZCARD', due) - running, running, redis.call('LLEN', dead) }`,
);
export const DISCARD = essentialScript(QUEUE, once(`redis.call('LTRIM', dead, ARGV[1], -1)`));
export const REVIVE = essentialScript(
  QUEUE,
  once(`local revived = 0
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
  return revived`),
);
