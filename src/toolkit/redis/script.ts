import { hashText } from '#runtime/toolkit';

export interface Script {
  readonly source: string;
  readonly sha: string;
}

/** Lua that reads the server's clock. `whole` writes a number in full, where Lua would keep 14 digits. */
export const CLOCK = `
local time = redis.call('TIME')
local nowUs = time[1] * 1000000 + time[2]
local now = math.floor(nowUs / 1000)
local function whole(number) return string.format('%.0f', number) end`;

/** Lua that gives the next of a rising series. It starts from the clock, so it still rises if its key is lost. */
export const SERIES = `
local function nextOf(key)
  local number = whole(math.max(nowUs, (tonumber(redis.call('GET', key)) or 0) + 1))
  redis.call('SET', key, number)
  return number
end`;

export function script(...parts: string[]): Script {
  const source = parts.join('\n');
  return { source, sha: hashText(source) };
}

/** A script that runs even when the server is full, because it adds next to nothing or leads to memory being freed. */
export function essentialScript(...parts: string[]): Script {
  return script('#!lua flags=allow-oom', ...parts);
}

/** Answers with the server's time in milliseconds. */
export const NOW = essentialScript(CLOCK, 'return now');
