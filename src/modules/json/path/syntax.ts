import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { isUtf8 } from '../../../protocol/utf8.ts';
import { NOT_UTF8 } from '../text/scanner.ts';
import { type Filter, type JsonPath, LEGACY_ROOT, type Operand, type Operator, type Step } from './path.ts';

export const MAX_PATH_BYTES = 64 * 1024;
/** Evaluation recurses through the whole depth of a document for each filter, so fewer of those may nest. */
const MAX_NESTED_FILTERS = 8;
const MAX_NESTED_PARENTHESES = 64;
const SHOWN_CHARS = 100;

/** Reads a path in either syntax. Throws a CommandError. */
export function compilePath(path: Slice): JsonPath {
  if (path.length > MAX_PATH_BYTES) throw new CommandError('ERR the path is longer than 64 KB');
  if (!isUtf8(path)) throw NOT_UTF8;
  const text = path.toString();
  if (text === '.') return LEGACY_ROOT;
  const isLegacy = !/^\$(?:[.[]|$)/.test(text);
  return { isLegacy, steps: new PathParser(isLegacy ? `$${text[0] === '.' ? '' : '.'}${text}` : text).parse() };
}

class PathParser {
  readonly #text: string;
  #at = 1;
  #filterDepth = 0;
  #parenthesisDepth = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parse(): Step[] {
    const steps = this.#steps();
    if (this.#take(/$/y) === undefined) this.#fail("'.', '[' or the end");
    return steps;
  }

  #steps(): Step[] {
    const steps: Step[] = [];
    for (;;) {
      const dots = this.#take(/\.\.?/y);
      if (dots === '..') steps.push({ kind: 'descent' });
      if (this.#take(/\[/y)) steps.push(this.#bracketed());
      else if (!dots) return steps;
      else steps.push(this.#take(/\*/y) ? { kind: 'wildcard' } : { kind: 'names', names: [this.#bareName()] });
    }
  }

  #bareName(): Slice {
    const name = this.#take(this.#filterDepth > 0 ? /[^ \t\r\n.[\]()*,'"=!<>&|]+/y : /[^ \t\r\n.[\]()*,'"]+/y);
    return Slice.of(name ?? this.#fail("<string>, '*'"));
  }

  #bracketed(): Step {
    const step = this.#selector();
    if (!this.#take(/\]/y)) this.#fail("']'");
    return step;
  }

  #selector(): Step {
    if (this.#take(/\*/y)) return { kind: 'wildcard' };
    if (this.#take(/\?/y)) return this.#filterStep();
    const name = this.#quoted();
    if (name) return { kind: 'names', names: this.#listAfter(name, () => this.#quoted() ?? this.#fail('<string>')) };
    const start = this.#integer();
    if (this.#take(/:/y)) {
      const end = this.#integer() ?? Infinity;
      const stride = (this.#take(/:/y) ? this.#integer() : undefined) ?? 1;
      if (stride <= 0) this.#fail('a step above zero');
      return { kind: 'slice', start: start ?? 0, end, stride };
    }
    if (start === undefined) this.#fail("'<string>', '<number>', 'start:end:step', '*', '?'");
    return { kind: 'indexes', indexes: this.#listAfter(start, () => this.#integer() ?? this.#fail('<number>')) };
  }

  #filterStep(): Step {
    if (++this.#filterDepth > MAX_NESTED_FILTERS)
      throw new CommandError(`ERR the path's filters nest more than ${MAX_NESTED_FILTERS} deep`);
    const filter = this.#disjunction();
    this.#filterDepth--;
    return { kind: 'filter', filter };
  }

  #disjunction(): Filter {
    const conjunction = (): Filter =>
      joined(
        'all',
        this.#listAfter(this.#test(), () => this.#test(), /&&/y),
      );
    return joined('any', this.#listAfter(conjunction(), conjunction, /\|\|/y));
  }

  #test(): Filter {
    if (this.#take(/\(/y)) {
      if (++this.#parenthesisDepth > MAX_NESTED_PARENTHESES)
        throw new CommandError(`ERR the path's parentheses nest more than ${MAX_NESTED_PARENTHESES} deep`);
      const filter = this.#disjunction();
      if (!this.#take(/\)/y)) this.#fail("'&&', '||', ')'");
      this.#parenthesisDepth--;
      return filter;
    }
    const left = this.#operand();
    const operator = this.#take(/[=!<>]=|=~|[<>]/y) as Operator | undefined;
    return operator
      ? { kind: 'comparison', left, operator, right: this.#operand() }
      : { kind: 'exists', operand: left };
  }

  #operand(): Operand {
    const origin = this.#take(/[@$]/y);
    if (origin) return { kind: 'query', isFromRoot: origin === '$', steps: this.#steps() };
    const word = this.#take(/true|false|null/y);
    if (word) return { kind: 'literal', value: word === 'null' ? null : word === 'true' };
    const number = this.#take(/-?\d+(?:\.\d+)?(?:e[-+]?\d+)?/iy);
    if (number) return { kind: 'literal', value: /^-?\d{16,20}$/.test(number) ? BigInt(number) : Number(number) };
    return { kind: 'literal', value: this.#quoted() ?? this.#fail("'@', '$', <string>, <number>, true, false, null") };
  }

  /** A backslash escapes only a quote or itself, so a regular expression's own escapes pass through. */
  #quoted(): Slice | undefined {
    const quoted = this.#take(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy);
    return quoted === undefined ? undefined : Slice.of(quoted.slice(1, -1).replace(/\\(["'\\])/g, '$1'));
  }

  #integer(): number | undefined {
    const digits = this.#take(/-?\d+/y);
    return digits === undefined ? undefined : Number(digits);
  }

  #listAfter<Item>(first: Item, read: () => Item, separator = /,/y): Item[] {
    const items = [first];
    while (this.#take(separator)) items.push(read());
    return items;
  }

  /** Passes white space, and then a token if it is next. */
  #take(token: RegExp): string | undefined {
    while (this.#at < this.#text.length && ' \t\r\n'.includes(this.#text[this.#at])) this.#at++;
    token.lastIndex = this.#at;
    const found = token.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #fail(expected: string): never {
    const at = this.#at;
    const shown = `${this.#text.slice(Math.max(0, at - SHOWN_CHARS), at)} ---->>>> ${this.#text.slice(at, at + SHOWN_CHARS)}`;
    throw new CommandError(`Error occurred at position ${at}, "${shown}", expected one of the following: ${expected}`);
  }
}

function joined(kind: 'all' | 'any', parts: Filter[]): Filter {
  return parts.length === 1 ? parts[0] : { kind, parts };
}
