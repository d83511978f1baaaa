import { CommandError } from '../../../protocol/command-error.ts';
import { shown, unsupported } from '../arg-reader.ts';
import { withoutEscapes } from '../text/folding.ts';
import { FUNCTIONS } from './functions.ts';
import { compare, expectNumber, isTruthy, parseNumber, type Value } from './value.ts';

export type Evaluator<Row> = (row: Row) => Value;

/** These two bound the depth to which the compiler and an evaluator call themselves. */
const MAX_TOKENS = 2048;
const MAX_DEPTH = 128;
const MAX_BYTES = 64 * 1024;
const TOKEN =
  /(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[@$]?(?:[\w\x80-\xff]|\\.)+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[<>=!]=|&&|\|\||[^\t-\r ]/gis;

type Operation = (a: Value, b: Value) => number;

const arithmetic =
  (apply: (a: number, b: number) => number): Operation =>
  (a, b) =>
    apply(expectNumber(a), expectNumber(b));
const areEqual = (a: Value, b: Value): boolean => compare(a, b) === 0 && !Number.isNaN(a) && !Number.isNaN(b);

/** From those that bind least. `||` and `&&` come before all of them, and may leave out their right side. */
const LEVELS: readonly Record<string, Operation | undefined>[] = [
  {
    '==': (a, b) => Number(areEqual(a, b)),
    '!=': (a, b) => Number(!areEqual(a, b)),
    '<': (a, b) => Number(compare(a, b) < 0),
    '<=': (a, b) => Number(compare(a, b) <= 0),
    '>': (a, b) => Number(compare(a, b) > 0),
    '>=': (a, b) => Number(compare(a, b) >= 0),
  },
  { '+': arithmetic((a, b) => a + b), '-': arithmetic((a, b) => a - b) },
  { '*': arithmetic((a, b) => a * b), '/': arithmetic((a, b) => a / b), '%': arithmetic((a, b) => a % b) },
];
/** Unlike JavaScript's, C's power of 1 is always 1, and so is that of -1 to an infinity. */
const POWER = arithmetic((a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b));

/** Compiles the language of APPLY and FILTER. `property` gives what reads `@name`, or throws if there is none. */
export function compileExpression<Row>(
  text: string,
  property: (name: string) => Evaluator<Row>,
  parameters: ReadonlyMap<string, string> = new Map(),
): Evaluator<Row> {
  return new Compiler(text, property, parameters).whole();
}

class Compiler<Row> {
  readonly #tokens: RegExpExecArray[];
  readonly #property: (name: string) => Evaluator<Row>;
  readonly #parameters: ReadonlyMap<string, string>;
  #at = 0;
  #depth = 0;

  constructor(text: string, property: (name: string) => Evaluator<Row>, parameters: ReadonlyMap<string, string>) {
    if (text.length > MAX_BYTES) throw new CommandError(`An expression may have at most ${MAX_BYTES} bytes`);
    this.#tokens = [...text.matchAll(TOKEN)];
    if (this.#tokens.length > MAX_TOKENS) throw new CommandError(`An expression may have at most ${MAX_TOKENS} parts`);
    this.#property = property;
    this.#parameters = parameters;
  }

  whole(): Evaluator<Row> {
    const evaluator = this.#either();
    if (this.#at < this.#tokens.length) throw this.#error();
    return evaluator;
  }

  get #next(): string {
    return this.#tokens[this.#at]?.[0] ?? '';
  }

  #take(token: string): boolean {
    if (this.#next !== token) return false;
    this.#at++;
    return true;
  }

  #expect(token: string): void {
    if (!this.#take(token)) throw this.#error();
  }

  #error(): CommandError {
    const token = this.#tokens[Math.min(this.#at, this.#tokens.length - 1)];
    return new CommandError(`Syntax error at offset ${token?.index ?? 0} near '${shown(token?.[0] ?? '')}'`);
  }

  #either(): Evaluator<Row> {
    const parts = [this.#both()];
    while (this.#take('||')) parts.push(this.#both());
    return parts.length === 1 ? parts[0] : (row) => Number(parts.some((part) => isTruthy(part(row))));
  }

  #both(): Evaluator<Row> {
    const parts = [this.#binary(0)];
    while (this.#take('&&')) parts.push(this.#binary(0));
    return parts.length === 1 ? parts[0] : (row) => Number(parts.every((part) => isTruthy(part(row))));
  }

  #binary(level: number): Evaluator<Row> {
    if (level === LEVELS.length) return this.#power();
    let result = this.#binary(level + 1);
    while (Object.hasOwn(LEVELS[level], this.#next)) {
      const operation = LEVELS[level][this.#tokens[this.#at++][0]] as Operation;
      const [left, right] = [result, this.#binary(level + 1)];
      result = (row) => operation(left(row), right(row));
    }
    return result;
  }

  #power(): Evaluator<Row> {
    const base = this.#unary();
    if (!this.#take('^')) return base;
    const exponent = this.#power();
    return (row) => POWER(base(row), exponent(row));
  }

  #unary(): Evaluator<Row> {
    if (++this.#depth > MAX_DEPTH) throw new CommandError(`An expression may be nested at most ${MAX_DEPTH} deep`);
    const sign = ['!', '-', '+'].find((each) => this.#take(each));
    const operand = sign ? this.#unary() : this.#primary();
    this.#depth--;
    if (sign === '!') return (row) => Number(!isTruthy(operand(row)));
    return sign === '-' ? (row) => -expectNumber(operand(row)) : operand;
  }

  #primary(): Evaluator<Row> {
    const token = this.#next;
    if (this.#take('(')) {
      const inner = this.#either();
      this.#expect(')');
      return inner;
    }
    if (/^@./s.test(token)) return this.#required();
    if (/^\w/.test(token) && this.#tokens[this.#at + 1]?.[0] === '(') return this.#call(token.toLowerCase());
    const constant = this.#constant(token);
    this.#at++;
    return () => constant;
  }

  #constant(token: string): Value {
    if (/^["']./s.test(token)) return withoutEscapes(token.slice(1, -1));
    if (token.toUpperCase() === 'NULL') return null;
    const isParameter = /^\$./s.test(token);
    const value = isParameter ? this.#parameters.get(token.slice(1)) : parseNumber(token);
    if (value !== undefined) return value;
    throw isParameter ? new CommandError(`No such parameter \`${shown(token.slice(1))}\``) : this.#error();
  }

  #propertyName(): string {
    if (!/^@./s.test(this.#next)) throw this.#error();
    return withoutEscapes(this.#tokens[this.#at++][0].slice(1));
  }

  #required(): Evaluator<Row> {
    const name = this.#propertyName();
    const read = this.#property(name);
    return (row) => {
      const value = read(row);
      if (value !== undefined) return value;
      throw new CommandError(
        `Could not find the value for a parameter name, consider using EXISTS if applicable for ${shown(name)}`,
      );
    };
  }

  #call(name: string): Evaluator<Row> {
    this.#at += 2;
    if (name === 'exists') {
      const read = this.#property(this.#propertyName());
      this.#expect(')');
      return (row) => Number(read(row) !== undefined);
    }
    const builtin = FUNCTIONS.get(name);
    if (name === 'matched_terms') throw unsupported('The function matched_terms');
    if (!builtin && name !== 'case') throw new CommandError(`Unknown function name '${shown(name)}'`);
    const parts = [this.#either()];
    while (this.#take(',')) parts.push(this.#either());
    this.#expect(')');
    const { minArguments = 3, maxArguments = 3 } = builtin ?? {};
    if (parts.length < minArguments || parts.length > maxArguments)
      throw new CommandError(`Function '${name}' cannot take ${parts.length} arguments`);
    if (builtin) return (row) => builtin.call(parts.map((part) => part(row)));
    return (row) => parts[isTruthy(parts[0](row)) ? 1 : 2](row);
  }
}
