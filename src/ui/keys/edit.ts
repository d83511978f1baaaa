import type { Words } from '../../remote/backend/backend.ts';
import type { Client } from '../site/client.ts';

/** A command whose reply must still be what the reader saw. Like the writes, it is given without its key. */
export interface Check {
  readonly read: Words;
  readonly expected: string | null;
  /** What it means if the reply is another. Without this, it means that someone has changed the value. */
  readonly problem?: string;
}

export interface Edit {
  readonly checks: readonly Check[];
  /** What adds comes before what removes, so that the key is never empty, which would delete it and its TTL. */
  readonly writes: readonly Words[];
}

/** Nothing was written, because the value is no longer the one that the reader saw. */
export class Conflict extends Error {
  readonly current: string | null;

  constructor(current: string | null) {
    super('The value has changed since you opened it, so nothing was saved.');
    this.current = current;
  }
}

/**
 * A script compares and writes in one step. WATCH would fail whenever another element of a busy key was written.
 * ARGV holds the key's type, the number of checks, and then each command after its length, and each check's reply after
 * its command. HSET would clear a field's TTL, so that is put back, on a server that has such TTLs.
 */
const SCRIPT = `local key, at = KEYS[1], 3
if redis.call('TYPE', key).ok ~= ARGV[1] then return {'type'} end
local function run()
  local first, last = at + 1, at + tonumber(ARGV[at])
  at = last + 1
  return redis.call(ARGV[first], key, unpack(ARGV, first + 1, last))
end
for check = 1, tonumber(ARGV[2]) do
  local reply = run()
  if (reply and '=' .. reply or '') ~= ARGV[at] then return {'check', check, reply} end
  at = at + 1
end
while at <= #ARGV do
  local field = ARGV[at + 1] == 'HSET' and ARGV[at + 2]
  local expiry = field and redis.pcall('HPEXPIRETIME', key, 'FIELDS', 1, field)[1]
  run()
  if expiry and expiry > 0 then redis.call('HPEXPIREAT', key, string.format('%.0f', expiry), 'FIELDS', 1, field) end
end
return {'saved'}`;

/** Makes the writes only if the key still has this type, and every check holds. A new key's type is 'none'. */
export async function applyEdit(client: Client, key: string, type: string, { checks, writes }: Edit): Promise<void> {
  const args = [
    ...checks.flatMap(({ read, expected }) => [read.length, ...read, expected === null ? '' : `=${expected}`]),
    ...writes.flatMap((words) => [words.length, ...words]),
  ];
  const [outcome, number, current] = await client.route<string[]>(key, [
    'EVAL',
    SCRIPT,
    1,
    key,
    type,
    checks.length,
    ...args,
  ]);
  if (outcome === 'type')
    throw new Error(
      type === 'none'
        ? 'A key with this name exists already.'
        : 'The key has been deleted or replaced, so nothing was saved.',
    );
  if (outcome !== 'check') return;
  const { problem } = checks[Number(number) - 1];
  throw problem === undefined ? new Conflict(current) : new Error(problem);
}
