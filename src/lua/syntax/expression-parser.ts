import { isTruthy } from '../values.ts';
import type { Lexer } from './lexer.ts';
import { FunctionScope } from './scope.ts';
import {
  type Binary,
  type Call,
  type Constructor,
  type Expression,
  type FunctionNode,
  ITEMS_PER_STORE,
  type Statement,
  type Target,
} from './tree.ts';

export const MAX_SYNTAX_LEVELS = 198;
const UNARY_PRECEDENCE = 7;
const PRECEDENCE: ReadonlyMap<string, number> = new Map([
  ['or', 1],
  ['and', 2],
  ...['==', '~=', '<', '<=', '>', '>='].map((operator) => [operator, 3] as const),
  ['..', 4],
  ['+', 5],
  ['-', 5],
  ['*', 6],
  ['/', 6],
  ['%', 6],
  ['^', 8],
]);

/** The half of the parser that reads expressions. */
export abstract class ExpressionParser {
  protected readonly lexer: Lexer;
  protected scope: FunctionScope;
  protected levels = 0;

  constructor(lexer: Lexer) {
    this.lexer = lexer;
    this.scope = new FunctionScope(lexer, undefined, 0);
  }

  protected abstract statements(): Statement[];

  protected descend(): void {
    if (++this.levels > MAX_SYNTAX_LEVELS) throw this.lexer.error('chunk has too many syntax levels');
  }

  /** Reads an expression as far as its operators bind more tightly than `floor`. */
  protected expression(floor = 0): Expression {
    const { lexer } = this;
    this.descend();
    let left = this.#unary();
    for (;;) {
      const operator = lexer.token.type;
      const precedence = PRECEDENCE.get(operator) ?? 0;
      if (precedence <= floor) break;
      lexer.next();
      const right = this.expression(operator === '..' || operator === '^' ? precedence - 1 : precedence);
      left = combine(operator, left, right, lexer.lastLine);
    }
    this.levels--;
    return left;
  }

  protected expressionList(): Expression[] {
    const { waiting } = this.scope;
    const list: Expression[] = [];
    do {
      list.push(this.expression());
      this.scope.hold();
    } while (this.lexer.accept(','));
    this.scope.waiting = waiting;
    return list;
  }

  /** A name or parenthesized expression, with the indexes and calls that follow it. */
  protected suffixed(): Expression {
    const { lexer } = this;
    for (let left = this.#prefix(); ; ) {
      if (lexer.accept('.')) left = this.field(left);
      else if (lexer.at('[')) left = { kind: 'index', left, key: this.#bracketed(), line: lexer.lastLine };
      else if (lexer.accept(':')) left = this.#call(left, lexer.expectName());
      else if (lexer.at('(') || lexer.at('{') || lexer.at('<string>')) left = this.#call(left, undefined);
      else return left;
    }
  }

  protected variable(): Target {
    const name = this.lexer.expectName();
    return this.scope.resolve(name) ?? { kind: 'global', name, line: this.lexer.lastLine };
  }

  protected field(left: Expression): Target {
    const key: Expression = { kind: 'constant', value: this.lexer.expectName() };
    return { kind: 'index', left, key, line: this.lexer.lastLine };
  }

  protected functionBody(line: number, isMethod: boolean): FunctionNode {
    const { lexer, scope: outer } = this;
    const scope = new FunctionScope(lexer, outer, line);
    this.scope = scope;
    lexer.expect('(');
    if (isMethod) scope.introduce('self');
    if (!lexer.at(')')) {
      do {
        if (lexer.accept('...')) scope.isVararg = true;
        else if (lexer.at('<name>')) scope.introduce(lexer.expectName());
        else throw lexer.errorNear("<name> or '...' expected");
      } while (!scope.isVararg && lexer.accept(','));
    }
    const { isVararg, captures } = scope;
    const parameters = [...scope.visible];
    const arg = isVararg ? scope.introduce('arg') : undefined;
    lexer.expect(')');
    const body = this.statements();
    lexer.expectClosing('end', 'function', line);
    this.scope = outer;
    const legacyArg = arg && scope.named.has(arg) ? { variable: arg, filled: !scope.usesVararg } : undefined;
    return { kind: 'function', parameters, isVararg, legacyArg, captures, body };
  }

  #unary(): Expression {
    const { lexer } = this;
    const operator = lexer.token.type;
    if (operator !== '-' && operator !== 'not' && operator !== '#') return this.#simple();
    lexer.next();
    const operand = this.expression(UNARY_PRECEDENCE);
    if (operator === '-' && operand.kind === 'constant' && typeof operand.value === 'number') {
      return { kind: 'constant', value: -operand.value };
    }
    return { kind: 'unary', operator, operand, line: lexer.lastLine };
  }

  #simple(): Expression {
    const { lexer, scope } = this;
    switch (lexer.token.type) {
      case '<number>':
      case '<string>':
        return { kind: 'constant', value: lexer.next().value };
      case 'nil':
        lexer.next();
        return { kind: 'constant', value: undefined };
      case 'true':
      case 'false':
        return { kind: 'constant', value: lexer.next().type === 'true' };
      case '...':
        if (!scope.isVararg) throw lexer.errorNear("cannot use '...' outside a vararg function");
        scope.usesVararg = true;
        lexer.next();
        return { kind: 'vararg' };
      case '{':
        return this.#table();
      case 'function':
        lexer.next();
        return this.functionBody(lexer.line, false);
      default:
        return this.suffixed();
    }
  }

  #prefix(): Expression {
    const { lexer } = this;
    if (lexer.at('<name>')) return this.variable();
    const { line } = lexer;
    if (!lexer.accept('(')) throw lexer.errorNear('unexpected symbol');
    const inner = this.expression();
    lexer.expectClosing(')', '(', line);
    return inner.kind === 'constant' ? inner : { kind: 'parenthesized', inner };
  }

  #bracketed(): Expression {
    this.lexer.next();
    const key = this.expression();
    this.lexer.expect(']');
    return key;
  }

  #call(left: Expression, method: string | undefined): Call {
    const { lexer } = this;
    const { line } = lexer;
    let args: Expression[];
    if (lexer.at('{') || lexer.at('<string>')) {
      args = [this.#simple()];
    } else {
      if (!lexer.at('(')) throw lexer.errorNear('function arguments expected');
      if (line !== lexer.lastLine) throw lexer.errorNear('ambiguous syntax (function call x new statement)');
      lexer.next();
      args = lexer.at(')') ? [] : this.expressionList();
      lexer.expectClosing(')', '(', line);
    }
    return { kind: 'call', left, method, args, line };
  }

  #table(): Constructor {
    const { lexer, scope } = this;
    const { line } = lexer;
    const { waiting } = scope;
    const entries: Constructor['entries'] = [];
    lexer.next();
    while (!lexer.at('}')) {
      let key: Expression | undefined;
      if (lexer.at('[')) key = this.#bracketed();
      else if (lexer.at('<name>') && lexer.peek().type === '=') key = { kind: 'constant', value: lexer.expectName() };
      if (key) lexer.expect('=');
      entries.push({ key, value: this.expression(), line: lexer.lastLine });
      if (!key) scope.hold();
      if (scope.waiting === waiting + ITEMS_PER_STORE) scope.waiting = waiting;
      if (!lexer.accept(',') && !lexer.accept(';')) break;
    }
    lexer.expectClosing('}', '{', line);
    scope.waiting = waiting;
    return { kind: 'table', entries };
  }
}

/** Runs of `and`, `or` and `..` become flat lists, so that a long one needs no deep recursion later. */
function combine(operator: string, left: Expression, right: Expression, line: number): Expression {
  if (operator === '..') {
    return { kind: 'concat', operands: right.kind === 'concat' ? [left, ...right.operands] : [left, right], line };
  }
  if (operator !== 'and' && operator !== 'or') {
    return { kind: 'binary', operator: operator as Binary['operator'], left, right, line };
  }
  const isSkipped = left.kind === 'constant' && isTruthy(left.value) === (operator === 'and');
  if (isSkipped) return { kind: 'parenthesized', inner: right };
  if (left.kind !== operator) return { kind: operator, operands: [left, right] };
  left.operands.push(right);
  return left;
}
