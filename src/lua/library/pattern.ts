import { cString } from './arguments.ts';

const MAX_CAPTURES = 32;

export enum Step {
  /** Between `min` and `max` bytes of a set, as many as can be. */
  Greedy,
  /** Any number of bytes of a set, as few as can be. */
  Lazy,
  Open,
  Close,
  Balanced,
  Frontier,
  BackReference,
  End,
  /** A malformed pattern is an error only when matching gets that far. */
  Malformed,
}

/** One bit for each byte. */
export type ByteSet = readonly number[];

export interface Item {
  readonly step: Step;
  readonly set: ByteSet;
  readonly min: number;
  readonly max: number;
  readonly capture: number;
  /** The two delimiters of Balanced, or the message of Malformed. */
  readonly text: string;
}

export interface Pattern {
  readonly items: readonly Item[];
  readonly captures: readonly ('text' | 'position' | 'unfinished')[];
}

export function contains(set: ByteSet, byte: number): boolean {
  return (set[byte >> 5] & (1 << byte)) !== 0;
}

function range(low: number, high: number): ByteSet {
  const set = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let byte = low; byte <= high; byte++) set[byte >> 5] |= 1 << byte;
  return set;
}

function union(a: ByteSet, b: ByteSet): ByteSet {
  return a.map((word, i) => word | b[i]);
}

function complement(set: ByteSet): ByteSet {
  return set.map((word) => ~word);
}

const NO_BYTES = range(1, 0);
const ALL_BYTES = complement(NO_BYTES);
/** The classes of the C locale, each as pairs of the first and last byte of a range. */
const CLASS_RANGES = {
  a: 'AZaz',
  c: '\0\x1f\x7f\x7f',
  d: '09',
  l: 'az',
  p: '!/:@[`{~',
  s: '\t\r  ',
  u: 'AZ',
  w: '09AZaz',
  x: '09AFaf',
  z: '\0\0',
};
const CLASSES: ReadonlyMap<string, ByteSet> = new Map(
  Object.entries(CLASS_RANGES).flatMap(([letter, ranges]) => {
    let set = NO_BYTES;
    for (let i = 0; i < ranges.length; i += 2) set = union(set, range(ranges.charCodeAt(i), ranges.charCodeAt(i + 1)));
    return [
      [letter, set],
      [letter.toUpperCase(), complement(set)],
    ];
  }),
);

function literal(char: string): ByteSet {
  return range(char.charCodeAt(0), char.charCodeAt(0));
}

function item(step: Step, { set = NO_BYTES, min = 1, max = 1, capture = 0, text = '' }: Partial<Item>): Item {
  return { step, set, min, max, capture, text };
}

/** Compiles a pattern whose leading `^`, if it anchors, has been taken off. */
export function compilePattern(source: string): Pattern {
  const reader = new PatternReader(cString(source));
  const items: Item[] = [];
  while (!reader.done && items.at(-1)?.step !== Step.Malformed) items.push(reader.next());
  return { items, captures: reader.captures };
}

class PatternReader {
  readonly captures: Pattern['captures'][number][] = [];
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get done(): boolean {
    return this.#at >= this.#text.length;
  }

  next(): Item {
    const { captures } = this;
    if (this.#accept('(')) {
      if (captures.length === MAX_CAPTURES) return malformed('too many captures');
      return item(Step.Open, { capture: captures.push(this.#accept(')') ? 'position' : 'unfinished') - 1 });
    }
    if (this.#accept(')')) {
      const capture = captures.lastIndexOf('unfinished');
      if (capture < 0) return malformed('invalid pattern capture');
      captures[capture] = 'text';
      return item(Step.Close, { capture });
    }
    if (this.#at === this.#text.length - 1 && this.#accept('$')) return item(Step.End, {});
    if (this.#accept('%b')) {
      this.#at += 2;
      const text = this.#text.slice(this.#at - 2, this.#at);
      return text.length === 2 ? item(Step.Balanced, { text }) : malformed('unbalanced pattern');
    }
    if (this.#accept('%f')) {
      const set = this.#accept('[') ? this.#bracketed() : "missing '[' after '%f' in pattern";
      return typeof set === 'string' ? malformed(set) : item(Step.Frontier, { set });
    }
    if (/^%\d/.test(this.#text.slice(this.#at, this.#at + 2))) {
      const capture = Number(this.#text[this.#at + 1]) - 1;
      this.#at += 2;
      if ((captures[capture] ?? 'unfinished') === 'unfinished') return malformed('invalid capture index');
      return item(Step.BackReference, { capture });
    }
    return this.#repeated();
  }

  #accept(text: string): boolean {
    if (!this.#text.startsWith(text, this.#at)) return false;
    this.#at += text.length;
    return true;
  }

  #repeated(): Item {
    const set = this.#single();
    if (typeof set === 'string') return malformed(set);
    if (this.#accept('-')) return item(Step.Lazy, { set });
    if (this.#accept('?')) return item(Step.Greedy, { set, min: 0 });
    if (this.#accept('*')) return item(Step.Greedy, { set, min: 0, max: UNBOUNDED });
    return item(Step.Greedy, { set, max: this.#accept('+') ? UNBOUNDED : 1 });
  }

  /** The set, or what is wrong with it. */
  #single(): ByteSet | string {
    if (this.#accept('.')) return ALL_BYTES;
    if (this.#accept('[')) return this.#bracketed();
    if (!this.#accept('%')) return literal(this.#text[this.#at++]);
    return this.done ? "malformed pattern (ends with '%')" : escaped(this.#text[this.#at++]);
  }

  #bracketed(): ByteSet | string {
    const text = this.#text;
    const negated = this.#accept('^');
    let end = this.#at;
    do {
      if (end >= text.length) return "malformed pattern (missing ']')";
      end += text[end] === '%' ? 2 : 1;
    } while (text[end] !== ']');
    let set = NO_BYTES;
    for (let at = this.#at; at < end; at++) {
      if (text[at] === '%') {
        set = union(set, escaped(text[++at]));
      } else if (text[at + 1] === '-' && at + 2 < end) {
        set = union(set, range(text.charCodeAt(at), text.charCodeAt(at + 2)));
        at += 2;
      } else {
        set = union(set, literal(text[at]));
      }
    }
    this.#at = end + 1;
    return negated ? complement(set) : set;
  }
}

/** More than any string's length. */
const UNBOUNDED = 2 ** 30 - 1;

function escaped(char: string): ByteSet {
  return CLASSES.get(char) ?? literal(char);
}

function malformed(text: string): Item {
  return item(Step.Malformed, { text });
}
