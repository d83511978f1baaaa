// JSON is laid out as text and never parsed, which would round large integers and turn 1.0 into 1.

export interface Token {
  readonly text: string;
  readonly kind: 'name' | 'string' | 'number' | 'word' | 'mark';
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const INDENT = '  ';
/** Deeper levels are not indented further, so that the text stays in proportion to the document. */
const MAX_INDENTS = 32;

/** Valid JSON with a line for each member and element. The marks hold the white space. */
export function layOut(json: string): Token[] {
  const texts = json.match(TOKEN) ?? [];
  let depth = 0;
  const newLine = (): string => `\n${INDENT.repeat(Math.min(depth, MAX_INDENTS))}`;
  return texts.map((text, at): Token => {
    if (text[0] === '"') return { text, kind: texts[at + 1] === ':' ? 'name' : 'string' };
    if (/^[\w-]/.test(text)) return { text, kind: /^[a-z]/.test(text) ? 'word' : 'number' };
    if (text === '{' || text === '[') depth++;
    if (text === '}' || text === ']') {
      depth--;
      return { text: newLine() + text, kind: 'mark' };
    }
    return { text: text === ':' ? ': ' : text.length > 1 ? text : text + newLine(), kind: 'mark' };
  });
}

export function indented(json: string): string {
  return layOut(json)
    .map(({ text }) => text)
    .join('');
}

export function isJsonDocument(text: string): boolean {
  try {
    return /^\s*[{[]/.test(text) && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
