/** One argument, as COMMAND DOCS describes it. */
export interface Argument {
  readonly name: string;
  readonly type: 'value' | 'pure-token' | 'oneof' | 'block';
  /** The keyword that it is, or that comes before it. */
  readonly token?: string;
  readonly isOptional?: boolean;
  readonly isMultiple?: boolean;
  /** Its token comes again with each repetition. */
  readonly repeatsToken?: boolean;
  readonly children?: readonly Argument[];
}

/** A word or a bracketed group, with the words that it was written as. */
interface Item {
  readonly argument: Argument;
  readonly text: string;
}

const ELLIPSIS = '...';
const CLOSERS: Record<string, string> = { '[': ']', '<': '>' };

/** Reads the documentation's notation: `[optional]`, `<one | other>`, `KEYWORD value` and `again [again ...]`. */
export function parseSyntax(syntax: string): readonly Argument[] {
  const words = syntax.match(/[[\]<>|]|[^\s[\]<>|]+/g) ?? [];
  const alternatives = splitAlternatives(words).map(parseSequence);
  return alternatives.length > 1 ? [oneOf(alternatives)] : attachTokens(alternatives[0]);
}

function splitAlternatives(words: readonly string[]): string[][] {
  const alternatives: string[][] = [[]];
  for (let at = 0; at < words.length; at = endOfItem(words, at)) {
    if (words[at] === '|') alternatives.push([]);
    else alternatives[alternatives.length - 1].push(...words.slice(at, endOfItem(words, at)));
  }
  return alternatives;
}

function endOfItem(words: readonly string[], start: number): number {
  const closer = CLOSERS[words[start]];
  if (words[start] === ']' || words[start] === '>') throw new Error(`a stray bracket in "${words.join(' ')}"`);
  if (!Object.hasOwn(CLOSERS, words[start])) return start + 1;
  let at = start + 1;
  while (words[at] !== closer) {
    if (at >= words.length) throw new Error(`an open bracket in "${words.join(' ')}"`);
    at = endOfItem(words, at);
  }
  return at + 1;
}

function parseSequence(words: readonly string[]): Argument[] {
  const items: Item[] = [];
  for (let at = 0; at < words.length; at = endOfItem(words, at)) {
    const own = words.slice(at, endOfItem(words, at));
    const text = own.join(' ');
    if (text === ELLIPSIS) repeatLast(items, 1);
    else if (own.length === 1) items.push({ argument: parseWord(text), text });
    else if (own.at(-2) !== ELLIPSIS) items.push({ argument: parseGroup(own.slice(1, -1), own[0] === '['), text });
    else {
      const repeated = own.slice(1, -2);
      const first = items.findLastIndex((_, index) => textOf(items.slice(index)) === repeated.join(' '));
      if (first === -1) items.push({ argument: { ...parseGroup(repeated, own[0] === '['), isMultiple: true }, text });
      else repeatLast(items, items.length - first);
    }
  }
  return items.map((item) => item.argument);
}

function textOf(items: readonly Item[]): string {
  return items.map((item) => item.text).join(' ');
}

function repeatLast(items: Item[], count: number): void {
  const repeated = items.splice(-count);
  const argument = combine(repeated.map((item) => item.argument));
  const repeatsToken = argument.token !== undefined && argument.type !== 'pure-token';
  items.push({ argument: { ...argument, isMultiple: true, repeatsToken }, text: textOf(repeated) });
}

function parseWord(word: string): Argument {
  if (/[a-z]/.test(word)) return { name: word, type: 'value' };
  return { name: word.toLowerCase(), type: 'pure-token', token: word };
}

function parseGroup(words: readonly string[], isOptional: boolean): Argument {
  const alternatives = splitAlternatives(words).map(parseSequence);
  const argument = alternatives.length > 1 ? oneOf(alternatives) : combine(alternatives[0]);
  return isOptional ? { ...argument, isOptional } : argument;
}

function oneOf(alternatives: readonly Argument[][]): Argument {
  const children = alternatives.map(combine);
  return { name: children.map((child) => child.name).join('-or-'), type: 'oneof', children };
}

function combine(sequence: readonly Argument[]): Argument {
  const children = attachTokens(sequence);
  if (children.length === 1) return children[0];
  return { name: children.map((child) => child.name).join('-'), type: 'block', children };
}

/** Joins each keyword to the value that must follow it. */
function attachTokens(sequence: readonly Argument[]): Argument[] {
  const joined: Argument[] = [];
  for (const argument of sequence) {
    const last = joined.at(-1);
    const isBareKeyword = last?.type === 'pure-token' && !last.isOptional && !last.isMultiple;
    if (isBareKeyword && argument.token === undefined && !argument.isOptional)
      joined[joined.length - 1] = { ...argument, token: last.token };
    else joined.push(argument);
  }
  return joined;
}
