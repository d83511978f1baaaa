/** Arguments as generators write them: nested lists are flattened, and a Fixed one is never spoiled. */
export type Argument = string | number | Fixed | readonly Argument[];

export interface Fixed {
  fixed: string | number;
}

/** Keeps junk out of a place where it could block, or make the outcome depend on the clock. */
export function fixed(value: string | number): Fixed {
  return { fixed: value };
}

export const KINDS = ['string', 'list', 'hash', 'set', 'zset', 'stream'] as const;
export type Kind = (typeof KINDS)[number] | 'hll' | 'geo' | 'array';

export const DATABASES = 3;
/** Enough for respite to prefetch the keys of a pipeline. */
export const CROWD_KEYS = 12_000;
export const INT64_MAX = '9223372036854775807';
export const INT64_MIN = '-9223372036854775808';
/** In seconds: the start of the year 2100. */
const FAR_FUTURE = 4_102_444_800;
/** At the edges of the packed encodings, and look-alikes that must stay strings. */
const INTEGER_EDGES = [127, 128, -4096, 4096, 32767, -32769, 8388608, 2147483648, INT64_MAX, INT64_MIN];
const ODD_TEXTS = ['01', '-0', '+1', '1.0', '9223372036854775808', 'z\0b', '\xff\xfe', 'a\r\nb'];

export function crowdKey(index: number): string {
  return `crowd:${index}`;
}

/** The seeded source of every choice, and the vocabulary that families share. Pools are small so that commands meet. */
export class Draw {
  /** Whether the reference is Redis 7.4, so that what 7.0 lacks or does otherwise may be generated. */
  readonly modern: boolean;
  /** Whether both servers have a command. A new option is generated if they have a command of the same release. */
  has: (command: string) => boolean = () => false;
  /** Some other command that both servers have, for commands that take one as an argument. */
  command: () => string[] = () => ['PING'];
  /** The like, among those whose replies need no view. */
  plainCommand: () => string[] = () => ['PING'];
  /** Whether the databases hold a crowd of keys, which commands then name too. */
  isCrowded = false;
  /** How many commands came before this one. */
  step = 0;
  #state: number;

  constructor(seed: number, modern: boolean) {
    this.#state = seed;
    this.modern = modern;
  }

  /** From 0 up to 1: a Weyl sequence through MurmurHash3's finalizer. */
  fraction(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)];
  }

  oneOf(...choices: Argument[]): Argument {
    return this.pick(choices);
  }

  /** The arguments, or more often nothing. */
  maybe(...args: Argument[]): Argument {
    return this.chance(0.35) ? args : [];
  }

  /** Mostly the first, now and then one of the others. */
  mostly(usual: Argument, ...unusual: Argument[]): Argument {
    return this.chance(0.9) ? usual : this.pick(unusual);
  }

  /** From one to `max` of something. */
  some(max: number, make: () => Argument): Argument[] {
    return new Array(this.int(1, max)).fill(0).map(make);
  }

  /** Like `some`, after their number. */
  counted(max: number, make: () => Argument): Argument[] {
    const items = this.some(max, make);
    return [items.length, items];
  }

  /** A key that mostly holds this kind of value, or any kind if none is given. */
  key(kind?: Kind): string {
    if (this.isCrowded && this.chance(0.1)) return crowdKey(this.int(0, CROWD_KEYS));
    return `${kind && this.chance(0.96) ? kind : this.pick(KINDS)}:${this.int(0, 3)}`;
  }

  keys(kind?: Kind): Argument[] {
    return this.some(3, () => this.key(kind));
  }

  /** A value, element, field or member. */
  text(): Argument {
    const roll = this.fraction();
    if (roll < 0.55) return this.pick([...'abcdefghijkl']);
    if (roll < 0.85) return this.int(-2, 9);
    // Redis 8.6's SORT takes no weight that starts with a space, where 7.0 does.
    if (roll < 0.97) return this.pick([...INTEGER_EDGES, '', '1 ', ...ODD_TEXTS]);
    return 'x'.repeat(this.pick([44, 45, 64, 65, 200, 4100]));
  }

  texts(max = 4): Argument[] {
    return this.some(max, () => this.text());
  }

  integer(): Argument {
    return this.mostly(this.int(-20, 20), ...INTEGER_EDGES);
  }

  index(): Argument {
    return this.mostly(this.int(-8, 8), 100, -100);
  }

  count(): Argument {
    return this.mostly(this.int(1, 5), 0, -1, 100);
  }

  db(): Argument {
    return this.mostly(this.int(0, DATABASES - 1), 16);
  }

  pattern(): Argument {
    return this.oneOf('*', '?', '[a-e]*', '*[^0-1]', 's*:?', '*\\:1', '[', 'a');
  }

  /** An increment whose sums are exact in the 80-bit long double of x86, unless Redis has 128 bits here too. */
  floatIncrement(): Fixed {
    const divisor = process.arch === 'arm64' && process.platform === 'linux' ? this.pick([8, 10, 1000]) : 8;
    return fixed(this.chance(0.9) ? this.int(-999, 999) / divisor : this.pick(['1e3', '0x10', 'inf', 'nan', ' 1', '']));
  }

  /**
   * A time to live, or with `absolute` a deadline. It is past or far away, and no two times to live are
   * close, so that no outcome depends on when a server reads its clock.
   */
  expiry(unitsPerSecond: 1 | 1000, absolute = false): Argument {
    if (absolute) return this.mostly((FAR_FUTURE + this.int(0, 3) * 1000) * unitsPerSecond, 1, 0);
    return this.mostly(this.int(1, 1_000_000) * 1000 * unitsPerSecond, 0, -5);
  }
}
