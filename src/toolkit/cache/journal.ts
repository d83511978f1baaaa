import { once } from '../redis/late-steps.ts';
import type { Link } from '../redis/link.ts';
import { CLOCK, essentialScript, SERIES, script } from '../redis/script.ts';

export interface JournalEntry {
  readonly id: string;
  readonly version: number;
  readonly payload: string;
}

// dirty    hash        id -> version|payload, the newest write that the source has not confirmed
// order    sorted set  id, by its place in line
// version  string      the series that versions and places come from
// calls    sorted set  the recent writes, so that a repeat cannot undo a newer one
const KEY_NAMES = ['dirty', 'order', 'version', 'calls'];
const JOURNAL = `${CLOCK} ${SERIES}
local dirty, order, series = unpack(KEYS)`;

const PUT = script(
  JOURNAL,
  once(`local version = nextOf(series)
  redis.call('HSET', dirty, ARGV[1], version .. '|' .. ARGV[2])
  redis.call('ZADD', order, 'NX', version, ARGV[1])`),
);
const MARK = essentialScript(JOURNAL, 'return nextOf(series)');
const PEEK = essentialScript(
  JOURNAL,
  `local rows = {}
  for _, id in ipairs(redis.call('ZRANGE', order, '-inf', '(' .. ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[2])) do
    local entry = redis.call('HGET', dirty, id)
    if entry then rows[#rows + 1] = { id, entry } else redis.call('ZREM', order, id) end
  end
  return rows`,
);
// An id that was written again meanwhile, or not confirmed, goes back to the mark of this flush. A later flush has a
// higher mark, so it still finds the id if this step runs late.
const SETTLE = essentialScript(
  JOURNAL,
  `for i = 2, #ARGV, 2 do
    local id, confirmed = ARGV[i], ARGV[i + 1]
    local entry = redis.call('HGET', dirty, id)
    if entry and string.match(entry, '^%d+') ~= confirmed then
      redis.call('ZADD', order, 'GT', ARGV[1], id)
    else
      redis.call('HDEL', dirty, id)
      redis.call('ZREM', order, id)
    end
  end`,
);

/** The writes that the source does not have yet. They carry no TTL, and are apart from the entries, which do. */
export class Journal {
  readonly #link: Link;
  readonly #keys: string[];

  constructor(link: Link, name: string) {
    this.#link = link;
    this.#keys = KEY_NAMES.map((part) => `write-back:{${name}}:${part}`);
  }

  async put(id: string, payload: string): Promise<void> {
    await this.#link.runOnce(PUT, this.#keys, [id, payload]);
  }

  async read(id: string): Promise<string | undefined> {
    const entry = await this.#link.call<string | null>('hget', this.#keys[0], id);
    return entry === null ? undefined : parse(id, entry).payload;
  }

  async size(): Promise<number> {
    return Number(await this.#link.call('hlen', this.#keys[0]));
  }

  /** Marks the present end of the line. */
  mark(): Promise<string> {
    return this.#link.run(MARK, this.#keys);
  }

  /** The first entries in line, up to a mark. They stay in the journal. */
  async peek(mark: string, count: number): Promise<JournalEntry[]> {
    const rows = await this.#link.run<string[][]>(PEEK, this.#keys, [mark, count]);
    return rows.map(([id, entry]) => parse(id, entry));
  }

  async confirm(mark: string, batch: readonly JournalEntry[]): Promise<void> {
    const args = batch.flatMap(({ id, version }) => [id, version]);
    await this.#link.run(SETTLE, this.#keys, [mark, ...args]);
  }

  async postpone(mark: string, batch: readonly JournalEntry[]): Promise<void> {
    const args = batch.flatMap(({ id }) => [id, '']);
    await this.#link.run(SETTLE, this.#keys, [mark, ...args]);
  }
}

function parse(id: string, entry: string): JournalEntry {
  const bar = entry.indexOf('|');
  return { id, version: Number(entry.slice(0, bar)), payload: entry.slice(bar + 1) };
}
