export type CharacterTest = (code: number) => boolean;

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\0-\\x7f',
  blank: ' \\t',
  cntrl: '\\0-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-\\/:-@\\[-`\\{-~',
  space: ' \\t-\\r',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};

/** What `\d`, `\s` and `\w` stand for: in bytes, and in Unicode text. */
const SHORTHANDS = {
  d: [POSIX_CLASSES.digit, '\\p{Nd}'],
  s: [POSIX_CLASSES.space, '\\p{White_Space}'],
  w: [POSIX_CLASSES.word, '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}'],
};

/** JavaScript's own engine knows Unicode's tables, and cannot backtrack over a single character. */
function classOf(members: string): CharacterTest {
  const pattern = new RegExp(`[${members}]`, 'u');
  return (code) => pattern.test(String.fromCodePoint(code));
}

export function posixClass(name: string): CharacterTest | undefined {
  return Object.hasOwn(POSIX_CLASSES, name) ? classOf(POSIX_CLASSES[name]) : undefined;
}

export function shorthandClass(letter: keyof typeof SHORTHANDS, isUnicode: boolean): CharacterTest {
  return classOf(SHORTHANDS[letter][Number(isUnicode)]);
}

/** A general category, binary property or script, such as `Lu` or `Greek`. */
export function propertyClass(name: string): CharacterTest | undefined {
  if (!/^[\w=]+$/.test(name)) return undefined;
  for (const property of [name, `Script=${name}`]) {
    try {
      return classOf(`\\p{${property}}`);
    } catch {
      // It is not a property by this name.
    }
  }
  return undefined;
}

/** Also accepts a character whose other case passes. In bytes, only ASCII letters have one. */
export function inAnyCase(test: CharacterTest, isUnicode: boolean): CharacterTest {
  const passes = (text: string): boolean => [...text].length === 1 && test(text.codePointAt(0) as number);
  return (code) => {
    if (test(code)) return true;
    const character = String.fromCodePoint(code);
    return (isUnicode || code < 0x80) && (passes(character.toLowerCase()) || passes(character.toUpperCase()));
  };
}

const UNKNOWN = 0;
const MEMBER = 1;
const STRANGER = 2;

/** A test that remembers its answers: for every code below 256, and for the last one above. */
export class CharacterSet {
  readonly #test: CharacterTest;
  readonly #answers = new Uint8Array(256);
  #lastCode = 0;
  #lastAnswer = false;

  constructor(test: CharacterTest) {
    this.#test = test;
  }

  has(code: number): boolean {
    if (code < 256) {
      if (this.#answers[code] === UNKNOWN) this.#answers[code] = this.#test(code) ? MEMBER : STRANGER;
      return this.#answers[code] === MEMBER;
    }
    if (code !== this.#lastCode) this.#lastAnswer = this.#test(code);
    this.#lastCode = code;
    return this.#lastAnswer;
  }
}
