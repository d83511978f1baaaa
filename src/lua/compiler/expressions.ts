import type { SiteKind } from '../runtime/site.ts';
import {
  type Binary,
  type Call,
  type Capture,
  type Constructor,
  type Expression,
  type FunctionNode,
  type Index,
  ITEMS_PER_STORE,
} from '../syntax/tree.ts';
import { type Context, isMultiple, needsCell, type Operand } from './context.ts';
import { type Key, truthiness, writeBinary, writeConcat, writeGet, writeSet, writeUnary } from './operations.ts';

export const GLOBALS: Operand = { code: 'this.environment' };
export const NIL: Operand = { code: 'undefined', type: 'undefined' };

/** A list of values, and the code for the results of its last expression if there can be any number of those. */
interface ValueList {
  fixed: Operand[];
  rest: string | undefined;
}

/**
 * Writes expressions as steps on registers, since any step may be suspended and must find its operands again.
 * Each method takes the first free register, leaves its result there if it needs one, and may use those above.
 */
export class ExpressionWriter {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  value(expression: Expression, free: number): Operand {
    // Chains such as a.b.c and a+b+c lean left without limit, so they are walked rather than recursed into.
    const chain: (Binary | Index | Call)[] = [];
    let start = expression;
    for (; start.kind === 'binary' || start.kind === 'index' || start.kind === 'call'; start = start.left) {
      chain.push(start);
    }
    return chain.reduceRight((left, link) => this.#link(link, left, free), this.#start(start, free));
  }

  /** A value that later expressions cannot change. */
  snapshot(expression: Expression, free: number): Operand {
    return this.#steady(this.value(expression, free), free);
  }

  key(expression: Expression, free: number): Key {
    return literalOf(expression) ?? this.value(expression, free);
  }

  /** Jumps if the expression's truth is as wanted. */
  branch(expression: Expression, wanted: boolean, jump: string, free: number): void {
    const { out } = this.#context;
    if (expression.kind === 'parenthesized') return this.branch(expression.inner, wanted, jump, free);
    if (expression.kind !== 'and' && expression.kind !== 'or') {
      return out.write(`if(${truthiness(this.value(expression, free), wanted)})${jump}`);
    }
    const { operands } = expression;
    const decisive = expression.kind === 'or';
    out.block((skip) => {
      for (const operand of operands.slice(0, -1))
        this.branch(operand, decisive, decisive === wanted ? jump : skip, free);
      this.branch(operands[operands.length - 1], wanted, jump, free);
    });
  }

  list(expressions: Expression[], free: number): ValueList {
    const last = expressions.at(-1);
    const open = last && isMultiple(last);
    const fixed = (open ? expressions.slice(0, -1) : expressions).map((item, i) => this.snapshot(item, free + i));
    return { fixed, rest: open ? this.results(last, free + fixed.length) : undefined };
  }

  /** Puts exactly `count` values in consecutive registers. */
  spread(expressions: Expression[], count: number, free: number): Operand[] {
    const context = this.#context;
    const { fixed, rest } = this.list(expressions, free);
    const operands: Operand[] = [];
    // Backwards, because the open results sit in the first of the registers that they fill.
    for (let i = count - 1; i >= 0; i--) {
      const missing = rest === undefined ? NIL : { code: `nth(${rest},${i - fixed.length})` };
      operands[i] = context.move(free + i, fixed[i] ?? missing);
    }
    return operands;
  }

  /** All the values of a call or of `...`. */
  results(expression: Expression, free: number, kind: SiteKind = 'call'): string {
    if (expression.kind !== 'call') return 'varargs';
    return this.#call(expression, this.value(expression.left, free), free, kind, true).code;
  }

  /** Where a variable is kept: its value, or its cell if it needs one. */
  storage(capture: Capture): string {
    if (capture.kind === 'upvalue') return `this.upvalues[${capture.index}]`;
    return `r${this.#context.locals.get(capture.variable)?.register}`;
  }

  closure(node: FunctionNode, free: number): Operand {
    const { out, chunk } = this.#context;
    const upvalues = node.captures.map((capture) => this.storage(capture));
    const code = `${out.constant(chunk.prototypeOf(node))}.instantiate([${upvalues}],this.environment)`;
    return this.#context.move(free, { code });
  }

  #steady(operand: Operand, free: number): Operand {
    return operand.code.endsWith('.value') ? this.#context.move(free, operand) : operand;
  }

  #start(expression: Exclude<Expression, Binary | Index | Call>, free: number): Operand {
    const context = this.#context;
    switch (expression.kind) {
      case 'constant':
        return this.#constant(expression.value);
      case 'local':
      case 'upvalue': {
        const { kind, variable } = expression;
        const code = this.storage(expression) + (needsCell(variable) ? '.value' : '');
        const operand = { code, type: context.locals.get(variable)?.type, origin: { kind, name: variable.name } };
        return kind === 'local' ? operand : context.move(free, operand);
      }
      case 'global': {
        const { line, name } = expression;
        return { ...writeGet(context, line, GLOBALS, name, free), origin: { kind: 'global', name } };
      }
      case 'vararg':
        return context.move(free, { code: 'first(varargs)' });
      case 'parenthesized':
        return this.value(expression.inner, free);
      case 'function':
        return this.closure(expression, free);
      case 'table':
        return this.#table(expression, free);
      case 'unary':
        return writeUnary(context, expression.operator, expression.line, this.value(expression.operand, free), free);
      case 'concat': {
        const operands = expression.operands.map((operand, i) => this.snapshot(operand, free + i));
        return writeConcat(context, expression.line, operands, free);
      }
      default:
        context.out.block((leave) => {
          for (const operand of expression.operands) {
            const result = context.move(free, this.value(operand, free));
            context.out.write(`if(${truthiness(result, expression.kind === 'or')})${leave}`);
          }
        });
        return { code: context.out.register(free) };
    }
  }

  #constant(value: undefined | boolean | number | string): Operand {
    if (typeof value === 'string') return { code: this.#context.out.string(value), type: 'string' };
    return { code: `(${Object.is(value, -0) ? '-0' : value})`, type: typeof value };
  }

  #link(link: Binary | Index | Call, left: Operand, free: number): Operand {
    if (link.kind === 'call') return this.#call(link, left, free, 'call', false);
    if (link.kind === 'binary') return writeBinary(this.#context, link, left, this.value(link.right, free + 1), free);
    const key = this.key(link.key, free + 1);
    const { code } = writeGet(this.#context, link.line, left, key, free);
    return { code, origin: { kind: 'field', name: typeof key === 'string' ? key.split('\0', 1)[0] : '?' } };
  }

  #call({ method, args, line }: Call, left: Operand, free: number, kind: SiteKind, keepsAll: boolean): Operand {
    const context = this.#context;
    let target = this.#steady(left, free);
    const self = method === undefined ? [] : [target];
    if (method !== undefined) {
      target = { ...writeGet(context, line, target, method, free + 1), origin: { kind: 'method', name: method } };
    }
    const { fixed, rest } = this.list(args, free + 1 + self.length);
    const list = { fixed: [...self, ...fixed], rest };
    // Arguments take stack as registers do, even those that need no register.
    context.out.register(free + list.fixed.length);
    const call = (site: string): string => {
      const callee = `callee(${target.code},${site})`;
      const direct = `${callee}.run(${codesOf(rest ? [...list.fixed, { code: rest }] : list.fixed)})`;
      const code = rest ? `isList(${rest})?apply(state,${callee},${arrayOf(list)}):${direct}` : direct;
      return keepsAll ? code : `first(${code})`;
    };
    const site = context.site(line, [target.origin], kind);
    if (method === undefined) site.literals = args.map(literalOf);
    return context.operation(free, site, call, { keepsAll });
  }

  #table({ entries }: Constructor, free: number): Operand {
    const context = this.#context;
    const last = entries.at(-1);
    const open = last && !last.key && isMultiple(last.value) ? last.value : undefined;
    const closed = open ? entries.slice(0, -1) : entries;
    const itemCount = closed.filter(({ key }) => !key).length;
    const arraySize = roundedSize(itemCount);
    if (itemCount > 0 && itemCount === entries.length && arraySize === itemCount && itemCount <= ITEMS_PER_STORE) {
      const items = entries.map(({ value }, i) => this.snapshot(value, free + i));
      const stores = items.map(({ code }, i) => `items[${i}]=${code};`).join('');
      const code = context.out.register(free);
      context.out.write(`{const items=allocateSlots(${itemCount});${stores}${code}=new Table(items)}`);
      return { code };
    }
    const table = context.move(free, {
      code: `new Table(allocateSlots(${arraySize}),${roundedSize(closed.length - itemCount)})`,
    });
    let stored = 0;
    const waiting: Operand[] = [];
    const store = (rest?: string): void => {
      context.out.write(`storeItems(state,${table.code},${stored},${arrayOf({ fixed: waiting, rest })});`);
      stored += waiting.splice(0).length;
    };
    for (const { key, value, line } of closed) {
      const next = free + 1 + waiting.length;
      if (key) this.#entry(table, this.key(key, next), this.value(value, next + 1), line);
      else if (waiting.push(this.snapshot(value, next)) === ITEMS_PER_STORE) store();
    }
    if (open || waiting.length > 0) store(open && this.results(open, free + 1 + waiting.length));
    return table;
  }

  #entry(table: Operand, key: Key, value: Operand, line: number): void {
    const { out } = this.#context;
    if (typeof key === 'string') out.write(`${table.code}.setField(${out.field(key)},${value.code});`);
    else writeSet(this.#context, line, table, key, value);
  }
}

function literalOf(expression: Expression): string | undefined {
  return expression.kind === 'constant' && typeof expression.value === 'string' ? expression.value : undefined;
}

function codesOf(operands: Operand[]): string {
  return operands.map(({ code }) => code).join(',');
}

export function arrayOf({ fixed, rest }: ValueList): string {
  return rest === undefined ? `[${codesOf(fixed)}]` : `append([${codesOf(fixed)}],${rest})`;
}

/** PUC Lua keeps a constructor's sizes in four significant bits, rounding up. It shows in `#` of a list with holes. */
function roundedSize(count: number): number {
  let unit = 1;
  while (Math.ceil(count / unit) >= 16) unit *= 2;
  return Math.ceil(count / unit) * unit;
}
