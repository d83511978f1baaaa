const SPACE = ' \t\n\v\f\r';
/** Vertical tab and form feed are skipped between words, but do not end one. */
const BARE_WORD_END = ' \t\n\r"\'';
const ESCAPE_LETTERS = 'nrtba';
const ESCAPED_CONTROLS = '\n\r\t\b\x07';

/**
 * Splits an inline command or a config line into words. Double quotes take C's escapes and `\xHH`,
 * single quotes only `\'`. Returns undefined if a quote is not closed, or is closed inside a word.
 * As in Redis, a NUL byte ends the line.
 */
export function splitWords(line: string): string[] | undefined {
  const [text] = line.split('\0', 1);
  const words: string[] = [];
  let at = 0;
  for (;;) {
    while (at < text.length && SPACE.includes(text[at])) at++;
    if (at === text.length) return words;
    const start = at;
    while (at < text.length && !BARE_WORD_END.includes(text[at])) at++;
    let word = text.slice(start, at);
    if (text[at] === '"' || text[at] === "'") {
      const close = findClosingQuote(text, at);
      if (close === undefined || !SPACE.includes(text[close + 1] ?? ' ')) return undefined;
      const quoted = text.slice(at + 1, close);
      word += text[at] === '"' ? resolveEscapes(quoted) : quoted.replaceAll("\\'", "'");
      at = close + 1;
    }
    words.push(word);
  }
}

function findClosingQuote(text: string, open: number): number | undefined {
  const mark = text[open];
  for (let at = open + 1; at < text.length; at++) {
    if (text[at] === mark) return at;
    if (text[at] === '\\' && (mark === '"' || text[at + 1] === "'")) at++;
  }
  return undefined;
}

/** The bytes that the inside of a double-quoted word stands for. */
export function resolveEscapes(quoted: string): string {
  return quoted.replace(/\\(?:x([\da-fA-F]{2})|(.))/gs, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPED_CONTROLS[ESCAPE_LETTERS.indexOf(letter)] ?? letter),
  );
}

/** How `quote` spells each byte. */
const SPELLINGS = Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (character === '"' || character === '\\') return `\\${character}`;
  if (character >= ' ' && character <= '~') return character;
  return `\\${ESCAPE_LETTERS[ESCAPED_CONTROLS.indexOf(character)] ?? `x${byte.toString(16).padStart(2, '0')}`}`;
});
/** V8 aborts when one replacement has tens of millions of matches, so a long text goes in pieces. */
const QUOTED_PIECE_CHARS = 65536;

/** Writes bytes as one double-quoted word of printable ASCII, which `splitWords` reads back. */
export function quote(text: string): string {
  let quoted = '"';
  for (let at = 0; at < text.length; at += QUOTED_PIECE_CHARS) {
    quoted += text
      .slice(at, at + QUOTED_PIECE_CHARS)
      .replace(/[^ -~]|["\\]/g, (byte) => SPELLINGS[byte.charCodeAt(0) & 0xff]);
  }
  return `${quoted}"`;
}
