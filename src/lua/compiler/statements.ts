import { NOT_FOUND } from '../hash-part.ts';
import { Walk } from '../runtime/iterators.ts';
import type { Assignment, Expression, GenericFor, If, NumericFor, Statement, Target } from '../syntax/tree.ts';
import { type Context, needsCell, type Operand } from './context.ts';
import { arrayOf, ExpressionWriter, GLOBALS, NIL } from './expressions.ts';
import { writeSet } from './operations.ts';

/** Writes statements. Locals take registers in the order of their declaration, and give them back with their block. */
export class StatementWriter {
  readonly #context: Context;
  readonly #expressions: ExpressionWriter;

  constructor(context: Context) {
    this.#context = context;
    this.#expressions = new ExpressionWriter(context);
  }

  /** Returns the first register that is still free. */
  statements(body: Statement[], firstFree: number): number {
    return body.reduce((free, statement) => free + (this.#statement(statement, free) ?? 0), firstFree);
  }

  /**
   * In a loop, empties the registers that a block used. Suspending saves every register, so V8 would otherwise
   * keep their stale numbers alive, and box them, on each pass.
   */
  #scoped(free: number, write: () => void): void {
    const { out } = this.#context;
    const outer = out.touched;
    out.touched = free;
    write();
    if (this.#context.leaveLoop) for (let i = free; i < out.touched; i++) this.#context.move(i, NIL);
    out.touched = Math.max(outer, free);
  }

  #block(body: Statement[], free: number): void {
    this.#scoped(free, () => this.statements(body, free));
  }

  #loop(line: number, free: number, pass: (leave: string) => void): void {
    const context = this.#context;
    const outer = context.leaveLoop;
    context.out.loop(context.site(line, []), (leave) => {
      context.leaveLoop = leave;
      this.#scoped(free, () => pass(leave));
    });
    context.leaveLoop = outer;
  }

  /** Returns how many locals it declared, if any. */
  #statement(statement: Statement, free: number): number | void {
    const context = this.#context;
    const expressions = this.#expressions;
    switch (statement.kind) {
      case 'local': {
        const values = expressions.spread(statement.values, statement.variables.length, free);
        for (const [i, variable] of statement.variables.entries()) context.bind(variable, free + i, values[i].type);
        return values.length;
      }
      case 'localFunction':
        return this.#localFunction(statement, free);
      case 'call':
        return void expressions.results(statement, free, 'statement');
      case 'assign':
        return this.#assign(statement, free);
      case 'do':
        return this.#block(statement.body, free);
      case 'if':
        return this.#if(statement, free);
      case 'while':
        return this.#loop(statement.line, free, (leave) => {
          expressions.branch(statement.condition, false, leave, free);
          this.statements(statement.body, free);
        });
      case 'repeat':
        return this.#loop(statement.line, free, (leave) => {
          expressions.branch(statement.condition, true, leave, this.statements(statement.body, free));
        });
      case 'numericFor':
        return this.#numericFor(statement, free);
      case 'genericFor':
        return this.#genericFor(statement, free);
      case 'break':
        return context.out.write(`${context.leaveLoop}`);
      case 'return':
        return context.out.write(
          `{const results=${this.#results(statement.values, free)};state.stackRoom+=WORDS;return results}`,
        );
    }
  }

  #localFunction({ variable, value }: Statement & { kind: 'localFunction' }, free: number): number {
    const context = this.#context;
    const { code } = context.move(free, NIL);
    context.bind(variable, free);
    if (needsCell(variable)) {
      context.out.write(`${code}.value=${this.#expressions.closure(value, free + 1).code};`);
    } else {
      this.#expressions.closure(value, free);
      const itself = value.captures.findIndex((capture) => capture.variable === variable);
      if (itself >= 0) context.out.write(`${code}.upvalues[${itself}]=${code};`);
    }
    return 1;
  }

  #results(values: Expression[], free: number): string {
    if (values.length === 0) return 'NO_VALUES';
    if (values.length > 1) return arrayOf(this.#expressions.list(values, free));
    const [only] = values;
    if (only.kind === 'call' || only.kind === 'vararg') return this.#expressions.results(only, free, 'tail call');
    return this.#expressions.value(only, free).code;
  }

  #assign({ targets, values, line }: Assignment, free: number): void {
    const single = targets.length === 1 && values.length === 1;
    const stores = targets.map((target, i) => this.#prepareStore(target, line, free + 2 * i, !single));
    const next = free + 2 * targets.length;
    const operands = single
      ? [this.#expressions.value(values[0], next)]
      : this.#expressions.spread(values, targets.length, next);
    for (let i = stores.length - 1; i >= 0; i--) stores[i](operands[i]);
  }

  /** Evaluates a target's table and key into two registers, as copies if another target could change them. */
  #prepareStore(target: Target, line: number, free: number, copies: boolean): (value: Operand) => void {
    const context = this.#context;
    const expressions = this.#expressions;
    if (target.kind === 'global') return (value) => writeSet(context, line, GLOBALS, target.name, value);
    if (target.kind !== 'index') {
      const place = expressions.storage(target) + (needsCell(target.variable) ? '.value' : '');
      return (value) => context.out.write(`${place}=${value.code};`);
    }
    let object = expressions.value(target.left, free);
    if (copies) object = context.move(free, object);
    let key = expressions.key(target.key, free + 1);
    if (copies && typeof key !== 'string') key = context.move(free + 1, key);
    return (value) => writeSet(context, line, object, key, value);
  }

  #if({ clauses, otherwise }: If, free: number): void {
    const { out } = this.#context;
    out.block((done) => {
      for (const { condition, body } of clauses) {
        out.block((skip) => {
          this.#expressions.branch(condition, false, skip, free);
          this.#block(body, free);
          out.write(done);
        });
      }
      this.#block(otherwise, free);
    });
  }

  #numericFor({ variable, range, body, line }: NumericFor, free: number): void {
    const context = this.#context;
    const { out } = context;
    const parts = range.map((part, i) => context.move(free + i, this.#expressions.value(part, free + i)));
    const site = out.constant(context.site(line, []));
    for (const [i, { code, type }] of parts.entries()) {
      if (type !== 'number') out.write(`if(typeof ${code}!=='number')${code}=rangePart(${code},${i},${site});`);
    }
    const [counter, limit] = parts.map(({ code }) => code);
    const constantStep = range[2].kind === 'constant' && parts[2].type === 'number';
    const step = constantStep ? this.#expressions.value(range[2], free).code : parts[2].code;
    out.write(`${counter}-=${step};`);
    this.#loop(line, free + 3, (leave) => {
      out.write(`${counter}+=${step};if(!(${step}>0?${counter}<=${limit}:${counter}>=${limit}))${leave}`);
      context.move(free + 3, { code: counter });
      context.bind(variable, free + 3, 'number');
      this.statements(body, free + 4);
    });
  }

  #genericFor({ variables, values, body, line }: GenericFor, free: number): void {
    const context = this.#context;
    const { out } = context;
    const [iterator, subject, control] = this.#expressions.spread(values, 3, free).map(({ code }) => code);
    const walk = context.move(free + 3, { code: `chooseWalk(${iterator},${subject},${control})` }).code;
    const position = context.move(free + 4, { code: `${NOT_FOUND}` }).code;
    const base = free + 5;
    const site = context.site(line, [{ kind: 'local', name: '(for generator)' }], 'call');
    this.#loop(line, base, (leave) => {
      const names = Array.from({ length: Math.max(variables.length, 2) }, (_, i) => out.register(base + i));
      const [key, value] = names;
      out.block((fetched) => {
        out.write(
          names
            .slice(2)
            .map((name) => `${name}=undefined;`)
            .join(''),
        );
        out.write(
          `if(${walk}===${Walk.Items}){if((${value}=${subject}.get(${key}=++${control}))===undefined)${leave}${fetched}}`,
        );
        out.write(`if(${walk}===${Walk.Entries}){state.site=${out.constant(site)};`);
        out.write(`if((${position}=positionAfter(state,${subject},${control},${position}))===${NOT_FOUND})${leave}`);
        out.write(
          `${key}=${control}=${subject}.keyAt(${position});${value}=${subject}.valueAt(${position});${fetched}}`,
        );
        const call = (name: string): string => `callBack(state,${name},${iterator},[${subject},${control}],allResults)`;
        context.operation(base, site, call, { keepsAll: true });
        for (let i = names.length - 1; i >= 0; i--) out.write(`${names[i]}=nth(${key},${i});`);
        out.write(`if((${control}=${key})===undefined)${leave}`);
      });
      for (const [i, variable] of variables.entries()) context.bind(variable, base + i);
      this.statements(body, base + variables.length);
    });
  }
}
