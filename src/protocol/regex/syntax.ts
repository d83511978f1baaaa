import {
  CharacterSet,
  type CharacterTest,
  inAnyCase,
  posixClass,
  propertyClass,
  shorthandClass,
} from './character-set.ts';

export interface RegexOptions {
  /** The pattern and its subjects are UTF-8, and `\w`, `\d`, `\s` and letter case are Unicode's. Otherwise a character is a byte. */
  readonly isUnicode?: boolean;
  /** As `(?i)`. */
  readonly ignoresCase?: boolean;
  /** As `(?s)`. */
  readonly dotMatchesNewline?: boolean;
}

/** A pattern that is malformed or too big. Where POSIX has a name for the fault, the message is the one Redis gives. */
export class RegexError extends Error {}

export const BACKREFERENCE = 'backreferences are not supported';

export type Anchor = 'start' | 'end' | 'lineStart' | 'lineEnd' | 'boundary' | 'noBoundary' | 'wordStart' | 'wordEnd';

export type Expression =
  | { readonly kind: 'set'; readonly set: CharacterSet }
  | { readonly kind: 'anchor'; readonly anchor: Anchor }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Expression[] }
  | { readonly kind: 'repeat'; readonly part: Expression; readonly min: number; readonly max: number };

const NEWLINE = 0x0a;
const MAX_CODE_POINT = 0x10ffff;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };
const ANCHORS: Readonly<Record<string, Anchor>> = {
  A: 'start',
  z: 'end',
  b: 'boundary',
  B: 'noBoundary',
  '<': 'wordStart',
  '>': 'wordEnd',
};

/** Reads POSIX's extended syntax, with the escapes, groups and flags that Perl added and that need no backtracking. */
export class RegexParser {
  readonly #text: string;
  readonly #isUnicode: boolean;
  #at = 0;
  /** The letters of the flags that are on. */
  #flags: string;

  constructor(text: string, { isUnicode = false, ignoresCase, dotMatchesNewline }: RegexOptions) {
    this.#text = text;
    this.#isUnicode = isUnicode;
    this.#flags = (ignoresCase ? 'i' : '') + (dotMatchesNewline ? 's' : '');
  }

  parse(): Expression {
    const expression = this.#choice();
    if (this.#at < this.#text.length) throw new RegexError("Missing ')'");
    return expression;
  }

  #choice(): Expression {
    const parts = [this.#sequence()];
    while (this.#take(/\|/y)) parts.push(this.#sequence());
    return parts.length === 1 ? parts[0] : { kind: 'choice', parts };
  }

  #sequence(): Expression {
    const parts: Expression[] = [];
    for (;;) {
      if (this.#flags.includes('x')) this.#take(/(?:\s|#.*)+/y);
      if (this.#at === this.#text.length || '|)'.includes(this.#text[this.#at])) return { kind: 'sequence', parts };
      const bounds = this.#bounds();
      const part = bounds ? parts.pop() : this.#atom();
      if (!part) throw new RegexError('Invalid use of repetition operators');
      parts.push(bounds ? { kind: 'repeat', part, ...bounds } : part);
    }
  }

  /** Whether a repetition is lazy does not change whether there is a match. */
  #bounds(): { min: number; max: number } | undefined {
    const sign = this.#take(/([*+?])\??/y)?.[1];
    if (sign) return { min: sign === '+' ? 1 : 0, max: sign === '?' ? 1 : Infinity };
    if (this.#text[this.#at] !== '{') return undefined;
    const [, low, comma, high] = this.#take(/\{(\d*)(,?)(\d*)\}\??/y) ?? [];
    const bounds = { min: Number(low), max: comma ? Number(high || Infinity) : Number(low) };
    if (!(low || comma) || bounds.min > bounds.max) throw new RegexError('Invalid contents of {}');
    return bounds;
  }

  #atom(): Expression {
    const isMultiline = this.#flags.includes('m');
    const isDotAll = this.#flags.includes('s');
    if (this.#take(/\(/y)) return this.#group();
    if (this.#take(/\[/y)) return this.#brackets();
    if (this.#take(/\^/y)) return { kind: 'anchor', anchor: isMultiline ? 'lineStart' : 'start' };
    if (this.#take(/\$/y)) return { kind: 'anchor', anchor: isMultiline ? 'lineEnd' : 'end' };
    if (this.#take(/\./y)) return this.#set((code) => code === NEWLINE && !isDotAll, true);
    const anchor = this.#take(/\\([AzbB<>])/y)?.[1];
    if (anchor) return { kind: 'anchor', anchor: ANCHORS[anchor] };
    const wanted = this.#escapedClass() ?? this.#character();
    return this.#set(typeof wanted === 'number' ? (code) => code === wanted : wanted);
  }

  #group(): Expression {
    const outerFlags = this.#flags;
    const [, on, off = '', ending] = this.#take(/\?([imsxuU]*)(?:-([imsxuU]+))?([:)])/y) ?? [];
    if (ending) this.#flags = [...new Set(outerFlags + on)].filter((flag) => !off.includes(flag)).join('');
    else this.#take(/\?P?<\w+>/y);
    if (ending === ')') return { kind: 'sequence', parts: [] };
    const expression = this.#choice();
    if (!this.#take(/\)/y)) throw new RegexError("Missing ')'");
    this.#flags = outerFlags;
    return expression;
  }

  #brackets(): Expression {
    const isNegated = this.#take(/\^/y) !== undefined;
    const tests: CharacterTest[] = [];
    do {
      if (this.#at === this.#text.length) throw new RegexError("Missing ']'");
      tests.push(this.#posixClass() ?? this.#escapedClass() ?? this.#range());
    } while (!this.#take(/\]/y));
    return this.#set((code) => tests.some((test) => test(code)), isNegated);
  }

  #range(): CharacterTest {
    const low = this.#character();
    const high = this.#take(/-(?=[^\]])/y) ? this.#character() : low;
    if (high < low) throw new RegexError('Invalid character range');
    return (code) => code >= low && code <= high;
  }

  #posixClass(): CharacterTest | undefined {
    const found = this.#take(/\[:(\^?)(\w*):\]/y);
    return found && known(posixClass(found[2]), found[1] === '^');
  }

  #escapedClass(): CharacterTest | undefined {
    const letter = this.#take(/\\([dsw])/iy)?.[1];
    if (letter) return known(shorthandClass(letter.toLowerCase() as 'd' | 's' | 'w', this.#isUnicode), letter < 'a');
    const property = this.#isUnicode ? this.#take(/\\(p)(?:\{([^}]*)\}|(\w))/iy) : undefined;
    return property && known(propertyClass(property[2] ?? property[3]), property[1] === 'P');
  }

  #character(): number {
    const hex = this.#take(/\\(?:[xu]\{([\da-fA-F]{1,6})\}|x([\da-fA-F]{2})|u([\da-fA-F]{4}))/y);
    if (hex) return Math.min(Number.parseInt(hex[1] ?? hex[2] ?? hex[3], 16), MAX_CODE_POINT);
    if (this.#take(/\\[1-9]/y)) throw new RegexError(BACKREFERENCE);
    const [, backslash, character] = this.#take(/(\\?)(.?)/suy) as string[];
    if (character === '') throw new RegexError('Trailing backslash');
    return (backslash && CONTROLS[character]) || (character.codePointAt(0) as number);
  }

  #set(test: CharacterTest, isNegated = false): Expression {
    const folded = this.#flags.includes('i') ? inAnyCase(test, this.#isUnicode) : test;
    return { kind: 'set', set: new CharacterSet(known(folded, isNegated)) };
  }

  #take(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.#at;
    const found = token.exec(this.#text);
    if (found) this.#at = token.lastIndex;
    return found ?? undefined;
  }
}

function known(test: CharacterTest | undefined, isNegated: boolean): CharacterTest {
  if (!test) throw new RegexError('Unknown character class name');
  return isNegated ? (code) => !test(code) : test;
}
