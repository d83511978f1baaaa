import type { Lexer } from './lexer.ts';
import type { Capture, Variable } from './tree.ts';

const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;
const MAX_REGISTERS = 250;

/** What the parser knows about the function that it is in. It enforces PUC Lua's limits on one function. */
export class FunctionScope {
  readonly parent: FunctionScope | undefined;
  readonly captures: Capture[] = [];
  /** The locals in scope, innermost last. */
  readonly visible: Variable[] = [];
  /** The locals that some expression names. */
  readonly named = new Set<Variable>();
  isVararg = false;
  usesVararg = false;
  loopDepth = 0;
  /** How many values of unfinished expressions are waiting. */
  waiting = 0;
  readonly #lexer: Lexer;
  readonly #line: number;

  constructor(lexer: Lexer, parent: FunctionScope | undefined, line: number) {
    this.#lexer = lexer;
    this.parent = parent;
    this.#line = line;
  }

  /** A local that is not visible yet, which follows `earlier` others of the same statement. */
  declare(name: string, earlier = 0): Variable {
    this.requireAtMost(this.visible.length + earlier + 1, MAX_LOCALS, 'local variables');
    return { name, captured: false, assigned: false };
  }

  /** Declares a local and makes it visible at once. */
  introduce(name: string): Variable {
    const variable = this.declare(name);
    this.visible.push(variable);
    return variable;
  }

  /** Counts one more waiting value. */
  hold(): void {
    if (this.visible.length + ++this.waiting < MAX_REGISTERS) return;
    throw this.#lexer.errorNear('function or expression too complex');
  }

  /** The variable that a name means, or undefined for a global. */
  resolve(name: string): Capture | undefined {
    const local = this.visible.findLast((variable) => variable.name === name);
    if (local) {
      this.named.add(local);
      return { kind: 'local', variable: local };
    }
    const outer = this.parent?.resolve(name);
    if (!outer) return undefined;
    const { variable } = outer;
    variable.captured = true;
    let index = this.captures.findIndex((capture) => capture.variable === variable);
    if (index < 0) {
      index = this.captures.push(outer) - 1;
      this.requireAtMost(this.captures.length, MAX_UPVALUES, 'upvalues');
    }
    return { kind: 'upvalue', variable, index };
  }

  requireAtMost(count: number, limit: number, what: string): void {
    if (count <= limit) return;
    const where = this.parent ? `function at line ${this.#line}` : 'main function';
    throw this.#lexer.error(`${where} has more than ${limit} ${what}`);
  }
}
