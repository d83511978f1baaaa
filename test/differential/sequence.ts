import { isComparable } from './allowances.ts';
import { type Argument, CROWD_KEYS, crowdKey, Draw, type Fixed, INT64_MAX, INT64_MIN } from './draw.ts';
import { FAMILIES, GENERATORS } from './families/index.ts';
import type { Generator, Words } from './family.ts';
import { RESTARTS, type Restart } from './subject.ts';

export interface CommandStep {
  words: Words;
  /** Whether it is sent without waiting for the reply before it. */
  pipelined: boolean;
}

/** Compares all the data, of the replica too, and does so again after a restart if it names one. */
export interface Audit {
  restart?: Restart;
}

export type Step = CommandStep | Audit;

/** All that a seed decides. */
export interface Scenario {
  resp3: boolean;
  /** Whether the encodings' thresholds are so low that the large encodings are reached. */
  smallThresholds: boolean;
  /** Whether keyspace events are compared after every pipeline. */
  events: boolean;
  steps: Step[];
}

export interface Ground {
  modern: boolean;
  /** The commands that both servers have. */
  available: ReadonlySet<string>;
}

const JUNK = ['', 'junk', '-1', '1.5', 'nan', INT64_MAX, INT64_MIN, '18446744073709551616'];
/** What fills the keys that other families read. */
const WRITERS = ['set', 'rpush', 'hset', 'sadd', 'zadd', 'xadd'];
/** These would end a crowd of keys, or read all of it. */
const WHOLESALE = ['flushdb', 'flushall', 'keys', 'scan', 'debug'];
const DEPTHS = [1, 1, 2, 3, 8, 16, 33, 100, 400, 1000, 3000];
/** A pipeline is no deeper than this share of the commands before it, so a short run has shallow ones. */
const DEPTH_GROWTH = 0.02;
/** Probes and waits cost round trips, so a deep pipeline keeps only about as many as one of this depth has. */
const DEPTH_WITH_EVERY_PROBE = 3;
/** A new process spends seconds on compiling the same code again, which is most of what a run costs. */
const SEEDS_PER_RESTART = 3;
const COMMANDS_PER_AUDIT = 50_000;

/** Each seed dwells on one family, with the others mixed in. */
export function focusOf(seed: number): string {
  const names = Object.keys(FAMILIES);
  return names[seed % names.length];
}

export function generateScenario(seed: number, length: number, { modern, available }: Ground): Scenario {
  const draw = new Draw(seed, modern);
  const round = Math.floor(seed / Object.keys(FAMILIES).length);
  draw.has = (command) => available.has(command);
  draw.isCrowded = seed % 5 === 0;
  const isUsable = (name: string): boolean => available.has(name) && !(draw.isCrowded && WHOLESALE.includes(name));
  const nextCommand = commandSource(draw, focusOf(seed), isUsable);
  const restartAt = (seed + round) % SEEDS_PER_RESTART === 0 ? draw.int(length >> 1, length - 1) : undefined;
  const restart = RESTARTS[Math.floor(seed / SEEDS_PER_RESTART) % RESTARTS.length];
  const steps: Step[] = draw.isCrowded ? crowd() : [];
  for (let count = 0, depth = 0, pipelineLeft = 0; count < length; count++, pipelineLeft--) {
    if (count === restartAt) steps.push({ restart });
    else if (count % COMMANDS_PER_AUDIT === COMMANDS_PER_AUDIT - 1) steps.push({});
    const pipelined = pipelineLeft > 0;
    if (!pipelined) {
      depth = Math.min(draw.pick(DEPTHS), 1 + Math.floor(count * DEPTH_GROWTH));
      pipelineLeft = depth;
    }
    steps.push({ words: nextCommand(depth), pipelined });
  }
  const smallThresholds = (round + (round >> 1) + seed) % 2 === 1;
  return { resp3: round % 2 === 1, smallThresholds, events: draw.chance(0.5), steps };
}

function crowd(): Step[] {
  const pairs = Array.from({ length: CROWD_KEYS }, (_, index) => [crowdKey(index), `${index}`.repeat(index % 20)]);
  const fill = ['MSET', ...pairs.flat()];
  return [['SELECT', '1'], fill, ['SELECT', '0'], fill].map((words) => ({ words, pipelined: false }));
}

export function commandSource(
  draw: Draw,
  family: string,
  isUsable: (name: string) => boolean,
): (depth: number) => Words {
  const everything = [...GENERATORS.keys()].filter(isUsable);
  const focus = byWeight(Object.keys(FAMILIES[family]).filter(isUsable));
  // The reference may lack a whole family.
  const pools = [focus, focus, focus, focus, byWeight(everything), byWeight(WRITERS)].filter(
    ({ length }) => length > 0,
  );
  const simple = everything.filter((name) => !name.includes('|'));
  const plain = simple.filter((name) => isPlain(name, draw.modern));
  draw.command = () => partsFor(draw.pick(simple), draw).map(wordOf);
  draw.plainCommand = () => {
    const words = partsFor(draw.pick(plain), draw).map(wordOf);
    return isComparable(words, draw.modern) ? words : draw.plainCommand();
  };

  let inTransaction = false;
  return (depth) => {
    for (;;) {
      const name: string = inTransaction && draw.chance(0.2) ? 'exec' : draw.pick(draw.pick(pools));
      const { probe, waits } = GENERATORS.get(name) as Generator;
      if ((probe || waits) && !draw.chance(DEPTH_WITH_EVERY_PROBE / depth)) continue;
      const parts = partsFor(name, draw);
      const words = (draw.chance(0.08) ? spoil(parts, name.split('|').length, draw) : parts).map(wordOf);
      if (!isComparable(words, draw.modern)) continue;
      draw.step++;
      inTransaction = name === 'multi' || (inTransaction && name !== 'exec' && name !== 'discard');
      return words;
    }
  };
}

/** Whether a script's reply from it can be compared as it is. In 7.0, scripts cannot call what blocks. */
function isPlain(name: string, modern: boolean): boolean {
  const { view, legacyView, reloadedView, probe, expand, waits } = GENERATORS.get(name) as Generator;
  return !(view || reloadedView || probe || expand || ((legacyView || waits) && !modern) || name in FAMILIES.scripts);
}

/** Repeats each name by its weight. */
function byWeight(names: string[]): string[] {
  return names.flatMap((name) => new Array(Math.round((GENERATORS.get(name)?.weight ?? 1) * 20)).fill(name));
}

type Part = string | Fixed;

function partsFor(name: string, draw: Draw): Part[] {
  const parts: Part[] = name.toUpperCase().split('|');
  const add = (argument: Argument): void => {
    if (typeof argument !== 'object') parts.push(String(argument));
    else if ('fixed' in argument) parts.push(argument);
    else for (const inner of argument) add(inner);
  };
  add((GENERATORS.get(name) as Generator).args(draw));
  return parts;
}

function wordOf(part: Part): string {
  return typeof part === 'string' ? part : String(part.fixed);
}

/** Cuts a command short, adds to it, changes its letter case, or puts junk in the place of an argument. */
function spoil(parts: Part[], nameLength: number, draw: Draw): Part[] {
  const at = draw.int(nameLength, parts.length + 1);
  if (at === parts.length) return [...parts, 'junk'];
  if (at > parts.length) return parts.map((part) => (typeof part === 'string' ? part.toLowerCase() : part));
  if (draw.chance(0.25)) return parts.slice(0, at);
  return typeof parts[at] === 'string' ? parts.with(at, draw.pick(JUNK)) : parts;
}
