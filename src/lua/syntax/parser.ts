import { ExpressionParser, MAX_SYNTAX_LEVELS } from './expression-parser.ts';
import type { Lexer } from './lexer.ts';
import type { Expression, FunctionNode, If, Statement, Target, Variable } from './tree.ts';

const BLOCK_ENDS: ReadonlySet<string> = new Set(['else', 'elseif', 'end', 'until', '<eof>']);
/** A `for` loop keeps its state in this many locals that have no name. */
const HIDDEN_LOOP_LOCALS = 3;

/** Parses a chunk of Lua 5.1, or throws a LuaError with the message that PUC Lua gives. */
export function parse(lexer: Lexer): FunctionNode {
  return new Parser(lexer).chunk();
}

class Parser extends ExpressionParser {
  chunk(): FunctionNode {
    this.scope.isVararg = true;
    const body = this.statements();
    this.lexer.expect('<eof>');
    return { kind: 'function', parameters: [], isVararg: true, captures: [], body };
  }

  protected statements(): Statement[] {
    const list: Statement[] = [];
    this.descend();
    while (!BLOCK_ENDS.has(this.lexer.token.type)) {
      const statement = this.#statement();
      list.push(statement);
      this.lexer.accept(';');
      if (statement.kind === 'return' || statement.kind === 'break') break;
    }
    this.levels--;
    return list;
  }

  /** Reads something whose locals go out of scope at its end. */
  #scoped<T>(read: () => T): T {
    const { visible } = this.scope;
    const outerCount = visible.length;
    const result = read();
    visible.length = outerCount;
    return result;
  }

  #block(): Statement[] {
    return this.#scoped(() => this.statements());
  }

  #statement(): Statement {
    const { lexer } = this;
    const { line } = lexer;
    if (lexer.accept('if')) return this.#if(line);
    if (lexer.accept('while'))
      return { kind: 'while', condition: this.expression(), body: this.#loopBody('while', line), line };
    if (lexer.accept('for')) return this.#scoped(() => this.#for(line));
    if (lexer.accept('repeat')) return this.#scoped(() => this.#repeat(line));
    if (lexer.accept('function')) return this.#function(line);
    if (lexer.accept('local')) return this.#local();
    if (lexer.accept('do')) {
      const body = this.#block();
      lexer.expectClosing('end', 'do', line);
      return { kind: 'do', body };
    }
    if (lexer.accept('return')) {
      return { kind: 'return', values: BLOCK_ENDS.has(lexer.token.type) || lexer.at(';') ? [] : this.expressionList() };
    }
    if (lexer.accept('break')) {
      if (this.scope.loopDepth === 0) throw lexer.errorNear('no loop to break');
      return { kind: 'break' };
    }
    const start = this.suffixed();
    return start.kind === 'call' ? start : this.#assignment(start);
  }

  #if(line: number): If {
    const { lexer } = this;
    const clauses: If['clauses'] = [];
    do {
      const condition = this.expression();
      lexer.expect('then');
      clauses.push({ condition, body: this.#block() });
    } while (lexer.accept('elseif'));
    const otherwise = lexer.accept('else') ? this.#block() : [];
    lexer.expectClosing('end', 'if', line);
    return { kind: 'if', clauses, otherwise };
  }

  #loopBody(keyword: string, line: number): Statement[] {
    this.lexer.expect('do');
    this.scope.loopDepth++;
    const body = this.#block();
    this.scope.loopDepth--;
    this.lexer.expectClosing('end', keyword, line);
    return body;
  }

  #repeat(line: number): Statement {
    this.scope.loopDepth++;
    const body = this.statements();
    this.scope.loopDepth--;
    this.lexer.expectClosing('until', 'repeat', line);
    return { kind: 'repeat', body, condition: this.expression(), line };
  }

  #for(forLine: number): Statement {
    const { lexer, scope } = this;
    for (let i = 0; i < HIDDEN_LOOP_LOCALS; i++) scope.introduce('');
    const variables = this.#names();
    if (variables.length === 1 && lexer.accept('=')) {
      const start = this.expression();
      lexer.expect(',');
      const limit = this.expression();
      const step: Expression = lexer.accept(',') ? this.expression() : { kind: 'constant', value: 1 };
      const { line } = lexer;
      scope.visible.push(...variables);
      const body = this.#loopBody('for', forLine);
      return { kind: 'numericFor', variable: variables[0], range: [start, limit, step], body, line };
    }
    if (variables.length === 1 && !lexer.at('in')) throw lexer.errorNear("'=' or 'in' expected");
    lexer.expect('in');
    const { line } = lexer;
    const values = this.expressionList();
    scope.visible.push(...variables);
    return { kind: 'genericFor', variables, values, body: this.#loopBody('for', forLine), line };
  }

  #function(line: number): Statement {
    let target = this.variable();
    while (this.lexer.accept('.')) target = this.field(target);
    const isMethod = this.lexer.accept(':');
    if (isMethod) target = this.field(target);
    return { kind: 'assign', targets: [this.#target(target)], values: [this.functionBody(line, isMethod)], line };
  }

  #local(): Statement {
    const { lexer, scope } = this;
    if (lexer.accept('function')) {
      const variable = scope.introduce(lexer.expectName());
      return { kind: 'localFunction', variable, value: this.functionBody(lexer.line, false) };
    }
    const variables = this.#names();
    const values = lexer.accept('=') ? this.expressionList() : [];
    scope.visible.push(...variables);
    return { kind: 'local', variables, values };
  }

  #names(): Variable[] {
    const variables: Variable[] = [];
    do variables.push(this.scope.declare(this.lexer.expectName(), variables.length));
    while (this.lexer.accept(','));
    return variables;
  }

  #assignment(start: Expression): Statement {
    const { lexer } = this;
    const targets = [this.#target(start)];
    while (lexer.accept(',')) {
      const next = this.suffixed();
      this.scope.requireAtMost(targets.length, MAX_SYNTAX_LEVELS - this.levels, 'variables in assignment');
      targets.push(this.#target(next));
    }
    lexer.expect('=');
    return { kind: 'assign', targets, values: this.expressionList(), line: lexer.lastLine };
  }

  #target(expression: Expression): Target {
    if (expression.kind === 'index' || expression.kind === 'global') return expression;
    if (expression.kind !== 'local' && expression.kind !== 'upvalue') throw this.lexer.errorNear('syntax error');
    expression.variable.assigned = true;
    return expression;
  }
}
