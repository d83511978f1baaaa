import { quote } from '../../src/protocol/words.ts';
import type { ServerProcess } from '../support/server-process.ts';
import type { Client } from './client.ts';
import { DATABASES } from './draw.ts';
import type { Words } from './family.ts';
import { Player } from './player.ts';
import type { Ground, Scenario } from './sequence.ts';
import { agree, note, render, type Shape } from './shape.ts';

export interface Difference {
  /** The commands that lead to it. The last one's replies differ. */
  history: Words[];
  subject: Shape;
  reference: Shape;
}

const REPLY_TIMEOUT_MS = 10_000;
const SHRINK_BUDGET_MS = 5000;
const MAX_SHOWN_CHARS = 2000;
const NO_REPLY = 'no reply';
const READERS: Record<string, (key: string) => Words> = {
  string: (key) => ['GET', key],
  list: (key) => ['LRANGE', key, '0', '-1'],
  hash: (key) => ['HGETALL', key],
  set: (key) => ['SMEMBERS', key],
  zset: (key) => ['ZRANGE', key, '0', '-1', 'WITHSCORES'],
  stream: (key) => ['XINFO', 'STREAM', key, 'FULL', 'COUNT', '0'],
};

/** Plays scenarios on the server under test and on the reference. */
export class Comparison {
  readonly #servers: ServerProcess[];
  readonly #ground: Ground;

  constructor(subject: ServerProcess, reference: ServerProcess, ground: Ground) {
    this.#servers = [subject, reference];
    this.#ground = ground;
  }

  /** The first difference in replies or in the data left at the end, with as short a history as still shows it. */
  async findDifference(scenario: Scenario): Promise<Difference | undefined> {
    const { available } = this.#ground;
    const found = await this.#play(scenario, async function* (reference) {
      yield* scenario.commands;
      yield* audit(reference, available);
    });
    return found && found.subject.type !== NO_REPLY ? this.#shrink(scenario, found) : found;
  }

  async #play(
    scenario: Scenario,
    script: (reference: Client) => AsyncIterable<Words> | Words[],
  ): Promise<Difference | undefined> {
    const players = this.#servers.map((server) => new Player(server, scenario, this.#ground.modern));
    try {
      await Promise.all(players.map((player) => player.prepare()));
      const history: Words[] = [];
      for await (const words of script(players[1].client)) {
        history.push(words);
        const [subject, reference] = await Promise.all(players.map((player) => withinTimeout(player.play(words))));
        if (subject.type === NO_REPLY || !agree(subject, reference)) return { history, subject, reference };
      }
      return undefined;
    } finally {
      for (const { client } of players) client.close();
    }
  }

  /** Drops ever smaller runs of commands, for as long as the same command still gets different replies. */
  async #shrink(scenario: Scenario, found: Difference): Promise<Difference> {
    const deadline = performance.now() + SHRINK_BUDGET_MS;
    let best = found;
    for (let size = best.history.length >> 1; size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
      for (let end = best.history.length - 1; end > 0 && performance.now() < deadline; end -= size) {
        const shorter = best.history.toSpliced(Math.max(end - size, 0), Math.min(size, end));
        const again = await this.#play(scenario, () => shorter);
        if (again?.subject.type === NO_REPLY) return again;
        if (again?.history.length === shorter.length) best = again;
      }
    }
    return best;
  }
}

/** Commands that read all that the reference holds, and then its digest. */
async function* audit(reference: Client, available: ReadonlySet<string>): AsyncIterable<Words> {
  if (available.has('discard')) yield ['DISCARD'];
  for (let db = 0; db < DATABASES && available.has('keys'); db++) {
    yield ['SELECT', String(db)];
    yield ['KEYS', '*'];
    for (const key of (await reference.send('KEYS', '*')).items.map(({ text }) => text).sort()) {
      yield READERS[(await reference.send('TYPE', key)).text](key);
      yield ['PEXPIRETIME', key];
    }
  }
  if (available.has('debug')) yield ['DEBUG', 'DIGEST'];
}

function withinTimeout(reply: Promise<Shape>): Promise<Shape> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(note('timed out', NO_REPLY)), REPLY_TIMEOUT_MS);
    reply.then(resolve, (error) => resolve(note(String(error), NO_REPLY))).finally(() => clearTimeout(timer));
  });
}

/** The history is written so that it can be piped to `respite cli`. */
export function describeDifference({ history, subject, reference }: Difference): string {
  const lines = history.map((words) =>
    words.map((word) => (/^[!#-&(-[\]-~]+$/.test(word) ? word : quote(word))).join(' '),
  );
  const [ours, theirs] = [subject, reference].map(render);
  let same = 0;
  while (same < ours.length && ours[same] === theirs[same]) same++;
  const start = ours.length > MAX_SHOWN_CHARS ? Math.max(same - MAX_SHOWN_CHARS / 2, 0) : 0;
  const excerpt = (text: string): string => `${start > 0 ? '...' : ''}${text.slice(start, start + MAX_SHOWN_CHARS)}`;
  return [...lines, `respite: ${excerpt(ours)}`, `Redis:   ${excerpt(theirs)}`].join('\n');
}
