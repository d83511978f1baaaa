// A client queues commands while its link is down, and sends them again when a reply is lost. A timeout cancels
// nothing. So any script can run late or twice, and one that would do harm then is wrapped in the Lua here.
// All of it comes after CLOCK in a script.

/** A process that was paused may still be waiting for an answer after the deadline. */
const GRACE_MS = 10_000;
const ANSWER_RANGE = 10_000;
/** What a burst of calls left behind is cleared a little at a time. */
const MOST_FORGOTTEN_AT_ONCE = 100;

/**
 * Lua that remembers what recent calls answered, in the script's last key. That is a sorted set of call ids, whose
 * score is the second in which to forget the call, followed by four digits for its answer.
 */
export const RECENT_CALLS = `
local calls = KEYS[#KEYS]
local function recall(call)
  local score = redis.call('ZSCORE', calls, call)
  return score and tonumber(score) % ${ANSWER_RANGE}
end
local function remember(call, answer, deadline)
  local second = math.ceil((deadline + ${GRACE_MS}) / 1000)
  redis.call('ZADD', calls, 'GT', whole(second * ${ANSWER_RANGE} + answer), call)
  local old = redis.call('ZCOUNT', calls, 0, whole(math.floor(now / 1000) * ${ANSWER_RANGE} - 1))
  if old > 0 then redis.call('ZREMRANGEBYRANK', calls, 0, math.min(old, ${MOST_FORGOTTEN_AT_ONCE}) - 1) end
  local lifeMs = second * 1000 - now
  if redis.call('PTTL', calls) < lifeMs then redis.call('PEXPIRE', calls, whole(lifeMs)) end
end`;

/** A script's answer with the server's time, or only the time if the script came too late to run. */
export type TimedReply<Reply> = [nowMs: number, answer?: Reply];

/** For `Link.runInTime`: Lua that does nothing once its caller has stopped waiting. */
export function inTime(body: string): string {
  return `local deadline = tonumber(table.remove(ARGV))
  local function step() ${body} end
  if now > deadline then return { now } end
  return { now, step() or 0 }`;
}

/** For `Link.runOnce`: like `inTime`, and a repeat only gets the first answer again, a number from 0 to 9,999. */
export function once(body: string): string {
  return `${RECENT_CALLS}
  local deadline = tonumber(table.remove(ARGV))
  local call = table.remove(ARGV)
  local function step() ${body} end
  local answer = recall(call)
  if answer then return { now, answer } end
  if now > deadline then return { now } end
  answer = step() or 0
  remember(call, answer, deadline)
  return { now, answer }`;
}

/**
 * Lua that names a lease after its caller and the moment of the grant. If a request is repeated after its lease was
 * revoked, it gets a new name, so the work that began under the old one stays revoked.
 */
export const LEASE_NAMES = `
local function leaseNameFor(caller) return caller .. whole(nowUs) end
local function isLeaseOf(caller, name) return name ~= nil and string.sub(name, 1, #caller) == caller end`;
