import { decodeUtf8 } from '../bytes.ts';
import type { Slice } from '../slice.ts';
import { characterBytes, codePointAt } from '../utf8.ts';
import { CharacterSet, shorthandClass } from './character-set.ts';
import { type Anchor, type Expression, RegexError, type RegexOptions, RegexParser } from './syntax.ts';

export const MAX_PATTERN_BYTES = 2048;
/** With every counted repetition written out. */
const MAX_PARTS = 10_000;
/** Stands for the character before the first, and after the last. */
const NONE = -1;
const NEWLINE = 0x0a;
const REPLACEMENT = 0xfffd;

/** A state takes one character of its set, checks its anchor, or else forks. */
class State {
  readonly set: CharacterSet | undefined;
  readonly anchor: Anchor | undefined;
  next: State | undefined;
  other: State | undefined = undefined;
  /** The last round in which it was reached. */
  round = 0;

  constructor(next?: State, set?: CharacterSet, anchor?: Anchor) {
    this.next = next;
    this.set = set;
    this.anchor = anchor;
  }
}

/**
 * A regular expression that never backtracks. It follows all the ways to match at once (Thompson's construction), so
 * a search takes at most the subject's length times the pattern's size.
 */
export class Regex {
  readonly #isUnicode: boolean;
  readonly #accepting = new State();
  readonly #first: State;
  #partCount = 0;
  #round = 0;
  #wordCharacters: CharacterSet | undefined;
  readonly #pending: State[] = [];
  readonly #reading: State[] = [];

  /** Throws a RegexError. */
  constructor(pattern: Slice, options: RegexOptions = {}) {
    if (pattern.length > MAX_PATTERN_BYTES) throw new RegexError(`too long, maximum is ${MAX_PATTERN_BYTES} bytes`);
    this.#isUnicode = options.isUnicode === true;
    const text = this.#isUnicode ? decodeUtf8(pattern.toBuffer()) : pattern.toString();
    this.#first = this.#compile(new RegexParser(text, options).parse(), this.#accepting);
  }

  /** Whether it matches anywhere in the subject. A meter hears of the work as it is done, and may throw to stop it. */
  test({ block: { bytes }, start, end }: Slice, meter?: { spend(steps: number): void }): boolean {
    const pending = this.#pending;
    const reading = this.#reading;
    const isAnchored = this.#first.anchor === 'start';
    let pendingCount = 0;
    for (let at = start, previous = NONE; ; ) {
      const width = at < end && this.#isUnicode ? characterBytes(bytes, at, end) : 1;
      const code = at === end ? NONE : width === 0 ? REPLACEMENT : codePointAt(bytes, at, width);
      const round = ++this.#round;
      let readingCount = 0;
      let steps = 0;
      for (pending[pendingCount++] = this.#first; pendingCount > 0; steps++) {
        const state = pending[--pendingCount];
        if (state.round === round) continue;
        state.round = round;
        if (state === this.#accepting) return true;
        if (state.set) reading[readingCount++] = state;
        else if (!state.anchor || this.#holds(state.anchor, previous, code))
          pending[pendingCount++] = state.next as State;
        if (state.other) pending[pendingCount++] = state.other;
      }
      meter?.spend(steps);
      if (code === NONE) return false;
      for (let i = 0; i < readingCount; i++)
        if (reading[i].set?.has(code)) pending[pendingCount++] = reading[i].next as State;
      if (isAnchored && pendingCount === 0) return false;
      previous = code;
      at += width || 1;
    }
  }

  /** Returns the state from which the expression leads to `next`. */
  #compile(expression: Expression, next: State): State {
    if (++this.#partCount > MAX_PARTS) throw new RegexError('Too many repetitions');
    switch (expression.kind) {
      case 'set':
        return new State(next, expression.set);
      case 'anchor':
        return new State(next, undefined, expression.anchor);
      case 'sequence':
        return expression.parts.reduceRight((rest, part) => this.#compile(part, rest), next);
      case 'choice':
        return expression.parts.map((part) => this.#compile(part, next)).reduce(fork);
      case 'repeat':
        return this.#compileRepeat(expression, next);
    }
  }

  #compileRepeat({ part, min, max }: Extract<Expression, { kind: 'repeat' }>, next: State): State {
    let first = next;
    if (max === Infinity) {
      const loop = fork(next, next);
      loop.next = this.#compile(part, loop);
      first = min === 0 ? loop : loop.next;
    } else {
      for (let optional = max - min; optional > 0; optional--) first = fork(this.#compile(part, first), next);
    }
    for (let left = max === Infinity ? min - 1 : min; left > 0; left--) first = this.#compile(part, first);
    return first;
  }

  #holds(anchor: Anchor, before: number, after: number): boolean {
    if (anchor === 'start') return before === NONE;
    if (anchor === 'end') return after === NONE;
    if (anchor === 'lineStart') return before === NONE || before === NEWLINE;
    if (anchor === 'lineEnd') return after === NONE || after === NEWLINE;
    this.#wordCharacters ??= new CharacterSet(shorthandClass('w', this.#isUnicode));
    const wasWord = before !== NONE && this.#wordCharacters.has(before);
    const isWord = after !== NONE && this.#wordCharacters.has(after);
    if (wasWord === isWord) return anchor === 'noBoundary';
    return anchor === 'boundary' || anchor === (isWord ? 'wordStart' : 'wordEnd');
  }
}

function fork(one: State, other: State): State {
  const state = new State(one);
  state.other = other;
  return state;
}
