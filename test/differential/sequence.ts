import { isComparable } from './allowances.ts';
import { type Argument, Draw, type Fixed, INT64_MAX, INT64_MIN } from './draw.ts';
import { FAMILIES, GENERATORS } from './families/index.ts';
import type { Generator, Words } from './family.ts';

/** All that a seed decides. */
export interface Scenario {
  resp3: boolean;
  /** Whether the encodings' thresholds are so low that the large encodings are reached. */
  smallThresholds: boolean;
  /** Whether keyspace events are compared after every command. */
  events: boolean;
  commands: Words[];
}

export interface Ground {
  modern: boolean;
  /** The commands that both servers have. */
  available: ReadonlySet<string>;
}

const JUNK = ['', 'junk', '-1', '1.5', 'nan', INT64_MAX, INT64_MIN, '18446744073709551616'];
/** What fills the keys that other families read. */
const WRITERS = ['set', 'rpush', 'hset', 'sadd', 'zadd', 'xadd'];

/** Each seed dwells on one family, with the others mixed in. */
export function focusOf(seed: number): string {
  const names = Object.keys(FAMILIES);
  return names[seed % names.length];
}

export function generateScenario(seed: number, length: number, { modern, available }: Ground): Scenario {
  const draw = new Draw(seed, modern);
  const usable = (names: string[]): string[] => names.filter((name) => available.has(name));
  const everything = usable([...GENERATORS.keys()]);
  const focus = usable(Object.keys(FAMILIES[focusOf(seed)]));
  const pools = [focus, focus, focus, focus, everything, usable(WRITERS)].filter((pool) => pool.length > 0);
  const simple = everything.filter((name) => !name.includes('|'));
  draw.command = () => flatten(argumentsFor(draw.pick(simple), draw)).map(wordOf);

  const commands: Words[] = [];
  let inTransaction = false;
  for (; commands.length < length; draw.step++) {
    const name: string = inTransaction && draw.chance(0.2) ? 'exec' : pickByWeight(draw.pick(pools), draw);
    const parts = flatten(argumentsFor(name, draw));
    const words = (draw.chance(0.08) ? spoil(parts, name.split('|').length, draw) : parts).map(wordOf);
    if (!isComparable(words, modern)) continue;
    commands.push(words);
    inTransaction = name === 'multi' || (inTransaction && name !== 'exec' && name !== 'discard');
  }
  const round = Math.floor(seed / Object.keys(FAMILIES).length);
  const events = available.has('psubscribe') && draw.chance(0.5);
  return { resp3: round % 2 === 1, smallThresholds: (round + (round >> 1) + seed) % 2 === 1, events, commands };
}

function pickByWeight(names: string[], draw: Draw): string {
  const weights = names.map((name) => GENERATORS.get(name)?.weight ?? 1);
  let rest = draw.fraction() * weights.reduce((sum, weight) => sum + weight);
  for (const [at, weight] of weights.entries()) {
    rest -= weight;
    if (rest < 0) return names[at];
  }
  return names[0];
}

function argumentsFor(name: string, draw: Draw): Argument[] {
  return [name.toUpperCase().split('|'), (GENERATORS.get(name) as Generator).args(draw)];
}

type Part = string | Fixed;

function flatten(argument: Argument): Part[] {
  if (typeof argument !== 'object') return [String(argument)];
  return 'fixed' in argument ? [argument] : argument.flatMap(flatten);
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
