import { CommandError } from '../../../protocol/command-error.ts';
import { unescaped } from './attributes.ts';
import { areEqual, isIn, isTrue, LiteralList, type Operand, toNumber } from './operands.ts';

/** Each operand is evaluated for every candidate. The items of a list do not count. */
export const MAX_OPERANDS = 1024;
export const MAX_DEPTH = 128;
const MAX_QUOTED_CHARS = 256;

/** It is given the values of the parser's `fields`, in their order. */
export type Expression = (values: readonly Operand[]) => Operand;

interface Operator {
  readonly spelling: string;
  /** A higher one binds tighter. */
  readonly precedence: number;
  apply(a: Operand, b: Operand): number | boolean;
}

const POWER = 5;

function numeric(spelling: string, precedence: number, apply: (a: number, b: number) => number | boolean): Operator {
  return { spelling, precedence, apply: (a, b) => apply(toNumber(a), toNumber(b)) };
}

/** A spelling comes before any that is its start. */
const OPERATORS: readonly Operator[] = [
  ...['or', '||'].map((spelling): Operator => ({ spelling, precedence: 0, apply: (a, b) => isTrue(a) || isTrue(b) })),
  ...['and', '&&'].map((spelling): Operator => ({ spelling, precedence: 1, apply: (a, b) => isTrue(a) && isTrue(b) })),
  { spelling: '==', precedence: 2, apply: areEqual },
  { spelling: '!=', precedence: 2, apply: (a, b) => !areEqual(a, b) },
  { spelling: 'in', precedence: 2, apply: isIn },
  numeric('<=', 2, (a, b) => a <= b),
  numeric('>=', 2, (a, b) => a >= b),
  numeric('<', 2, (a, b) => a < b),
  numeric('>', 2, (a, b) => a > b),
  numeric('+', 3, (a, b) => a + b),
  numeric('-', 3, (a, b) => a - b),
  numeric('**', POWER, (a, b) => a ** b),
  numeric('*', 4, (a, b) => a * b),
  numeric('/', 4, (a, b) => a / b),
  numeric('%', 4, (a, b) => a % b),
];

const SPACE = /[ \t-\r]*/y;
const NUMBER = /-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?/y;
const FIELD = /\.[\w-]+/y;
const LETTER = /[a-zA-Z]/;

/** Turns the text of a filter into a function, by precedence climbing. */
export class Parser {
  /** The names of the attributes that it reads, each once. */
  readonly fields: string[] = [];
  readonly #text: string;
  #at = 0;
  #depth = 0;
  #operandCount = 0;

  constructor(text: string) {
    this.#text = text;
  }

  parse(): Expression {
    const expression = this.#expression(0);
    if (this.#at < this.#text.length) this.#fail();
    return expression;
  }

  #expression(minPrecedence: number): Expression {
    let expression = this.#operand();
    for (;;) {
      const operator = OPERATORS.find(({ spelling }) => this.#isNext(spelling));
      if (!operator || operator.precedence < minPrecedence) return expression;
      const { spelling, precedence, apply } = operator;
      this.#at += spelling.length;
      const left = expression;
      // Powers group from the right, and all else from the left.
      const right = this.#nested(() => this.#expression(precedence === POWER ? POWER : precedence + 1));
      expression = (values) => Number(apply(left(values), right(values)));
    }
  }

  #operand(): Expression {
    if (this.#takes('not') || this.#takes('!')) {
      const negated = this.#nested(() => this.#operand());
      return (values) => Number(!isTrue(negated(values)));
    }
    if (this.#takes('(')) {
      const inner = this.#nested(() => this.#expression(0));
      return this.#takes(')') ? inner : this.#fail();
    }
    if (++this.#operandCount > MAX_OPERANDS)
      throw new CommandError(`ERR FILTER expression has more than ${MAX_OPERANDS} operands`);
    const field = this.#match(FIELD)?.slice(1);
    if (field === undefined) {
      const constant = this.#takes('null') ? null : this.#takes('[') ? this.#restOfList() : this.#literal();
      return () => constant;
    }
    if (!this.fields.includes(field)) this.fields.push(field);
    const index = this.fields.indexOf(field);
    return (values) => values[index];
  }

  #restOfList(): LiteralList {
    const list = new LiteralList();
    while (!this.#takes(']')) {
      list.add(this.#literal());
      if (!this.#takes(',') && !this.#isNext(']')) this.#fail();
    }
    return list;
  }

  /** A number or a string, after any white space has been passed. */
  #literal(): number | string {
    const text = this.#text;
    const quote = text[this.#at];
    if (quote !== '"' && quote !== "'") return Number(this.#match(NUMBER) ?? this.#fail());
    const start = this.#at + 1;
    let end = start;
    while (end < text.length && text[end] !== quote) end += text[end] === '\\' ? 2 : 1;
    if (end >= text.length) this.#fail();
    this.#at = end + 1;
    return unescaped(text.slice(start, end));
  }

  #nested(parse: () => Expression): Expression {
    if (++this.#depth > MAX_DEPTH)
      throw new CommandError(`ERR FILTER expression is nested more than ${MAX_DEPTH} deep`);
    const expression = parse();
    this.#depth--;
    return expression;
  }

  #takes(spelling: string): boolean {
    const isNext = this.#isNext(spelling);
    if (isNext) this.#at += spelling.length;
    return isNext;
  }

  /** Passes white space. A word must not run on into other letters. */
  #isNext(spelling: string): boolean {
    const text = this.#text;
    if (text[this.#at] <= ' ') this.#match(SPACE);
    if (!text.startsWith(spelling, this.#at)) return false;
    return !LETTER.test(spelling) || !LETTER.test(text[this.#at + spelling.length] ?? '');
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text)?.[0];
    this.#at += match?.length ?? 0;
    return match;
  }

  #fail(): never {
    const start = this.#at < this.#text.length ? this.#at : 0;
    const near = this.#text.slice(start, start + MAX_QUOTED_CHARS);
    throw new CommandError(`ERR syntax error in FILTER expression near: ${near}`);
  }
}
