import { Draw } from '../differential/draw.ts';
import { generatorFor } from '../differential/families/index.ts';
import type { Words } from '../differential/family.ts';
import { commandSource } from '../differential/sequence.ts';
import type { Node } from '../support/replication-nodes.ts';

/** What a server is used for, beyond the commands of Redis 7.0. */
export interface Usage {
  commands: RegExp;
  /** Whether commands that Redis 7.0 has are given their newer options. */
  hasNewOptions: boolean;
  /** Sent after each batch of random writes, so that the data is sure to show the usage. Some servers refuse some. */
  lines: string[];
}

const GROUP_WITH_PENDING = [
  'DEL log',
  ...[1, 2, 3, 4].map((id) => `XADD log ${id} f v`),
  'XGROUP CREATE log g 0',
].concat('XREADGROUP GROUP g c STREAMS log >');

export const USAGES = {
  plain: { commands: /^$/, hasNewOptions: false, lines: GROUP_WITH_PENDING },
  newerCommands: {
    commands: /^(msetex|increx|delex|hgetdel|xdelex|xackdel)$/,
    hasNewOptions: true,
    lines: [
      ...GROUP_WITH_PENDING,
      'XACK log g 1 3',
      'XTRIM log MAXLEN 0 ACKED',
      'GEOADD places 13.3 38.1 inside 15 37.5 outside',
      'GEOSEARCHSTORE within places BYPOLYGON 3 12 37 14 37 13.3 40',
      'SET flag up',
      'DELIFEQ flag up',
    ],
  },
  fieldTtls: {
    commands: /^(hp?expire(at)?|hpersist|h[gs]etex)$/,
    hasNewOptions: false,
    lines: ['HSET session a 1 b 2', 'HSETEX session EX 9000 FIELDS 1 c 3', 'EXPIRE session 20000'],
  },
  idempotence: {
    commands: /^(xcfgset|xidmprecord)$/,
    hasNewOptions: false,
    lines: ['XADD orders 4000000000000-* f v', 'XADD orders IDMP shop first * f v'],
  },
  releases: {
    commands: /^xnack$/,
    hasNewOptions: false,
    lines: [...GROUP_WITH_PENDING, 'XNACK log g FAIL IDS 1 2'],
  },
  arrays: { commands: /^ar/, hasNewOptions: false, lines: ['ARSET grid 7 x'] },
} satisfies Record<string, Usage>;

const FAMILIES = 'strings keys lists hashes sets sortedSets bitmaps hyperloglog geo sort streams streams arrays';
/** These wait, or would leave little to compare. */
const LEFT_OUT = /^(b[lrz]|flush|swapdb|move)/;

/** Sends the differential test's commands, of those that write, to whichever server is the master. */
export class RandomWrites {
  readonly #draw: Draw;
  readonly #usages: readonly Usage[];

  constructor(seed: number, usages: readonly Usage[]) {
    this.#draw = new Draw(seed, false);
    this.#usages = usages;
  }

  /** Sends so many commands of each family. Some fail, as they would for any client. */
  async send(node: Node, count = 60): Promise<void> {
    const draw = this.#draw;
    const writes = await writesOf(node);
    const isUsed = (name: string) => this.#usages.some(({ commands }) => commands.test(name));
    const isNewer = (name: string) => Object.values(USAGES).some(({ commands }) => commands.test(name));
    const isUsable = (name: string) => writes.has(name) && !LEFT_OUT.test(name) && (isUsed(name) || !isNewer(name));
    draw.has = () => this.#usages.some(({ hasNewOptions }) => hasNewOptions);
    const commands: Words[] = FAMILIES.split(' ').flatMap((family) => {
      const next = commandSource(draw, family, isUsable);
      return Array.from({ length: count }, () => next(1)).flatMap(
        (words) => generatorFor(words)?.expand?.(words, false) ?? [words],
      );
    });
    commands.push(...this.#usages.flatMap(({ lines }) => lines.map((line) => line.split(' '))));
    await Promise.allSettled(commands.map((words) => node.call(...words.map(bytesOf))));
  }
}

export const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');

async function writesOf({ call }: Node): Promise<Set<string>> {
  type Entry = [name: string, arity: number, flags: string[], ...rest: Entry[][]];
  const entries = ((await call('COMMAND')) as Entry[]).flatMap((entry) => [entry, ...entry[9]]);
  return new Set(entries.filter(([, , flags]) => flags.includes('write')).map(([name]) => name));
}
