import type { ArithmeticOperator, Binary } from '../syntax/tree.ts';
import type { Context, Operand } from './context.ts';

const ARITHMETIC: Record<ArithmeticOperator, string> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '%': 'modulo',
  '^': 'power',
};

export function truthiness({ code, type }: Operand, wanted: boolean): string {
  if (type === 'boolean') return wanted ? code : `!${code}`;
  return wanted ? `${code}!==undefined&&${code}!==false` : `${code}===undefined||${code}===false`;
}

/** Writes an operation that is plain JavaScript on numbers, and a call into the runtime otherwise. */
function numeric(
  context: Context,
  register: number,
  line: number,
  operands: Operand[],
  direct: Operand,
  slow: (site: string) => string,
): Operand {
  const unknown = operands.filter(({ type }) => type !== 'number');
  if (unknown.length === 0) return context.move(register, direct);
  const guard = unknown.map(({ code }) => `typeof ${code}==='number'`).join('&&');
  const origins = operands.map(({ origin }) => origin);
  const { code } = context.operation(register, context.site(line, origins), slow, {
    shortcut: { guard, code: direct.code },
  });
  // A metamethod's answer to a comparison is made a boolean; its answer to arithmetic can be anything.
  return direct.type === 'boolean' ? { code, type: 'boolean' } : { code };
}

export function writeBinary(context: Context, node: Binary, a: Operand, b: Operand, register: number): Operand {
  const { operator, line } = node;
  switch (operator) {
    case '==':
    case '~=': {
      const equal = writeEqual(context, line, a, b, register);
      return operator === '==' ? equal : context.move(register, { code: `!${equal.code}`, type: 'boolean' });
    }
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const [low, high] = operator.startsWith('<') ? [a.code, b.code] : [b.code, a.code];
      const compare = operator.endsWith('=') ? 'lessOrEqual' : 'less';
      const direct = { code: `${a.code}${operator}${b.code}`, type: 'boolean' };
      return numeric(context, register, line, [a, b], direct, (site) => `${compare}(state,${low},${high},${site})`);
    }
    default: {
      const direct = { code: arithmetic(operator, a.code, b.code), type: 'number' };
      const slow = (site: string): string => `${ARITHMETIC[operator]}(${a.code},${b.code},${site})`;
      return numeric(context, register, line, [a, b], direct, slow);
    }
  }
}

function arithmetic(operator: ArithmeticOperator, a: string, b: string): string {
  if (operator === '%') return `${a}-floor(${a}/${b})*${b}`;
  return operator === '^' ? `pow(${a},${b})` : `${a}${operator}${b}`;
}

function writeEqual(context: Context, line: number, a: Operand, b: Operand, register: number): Operand {
  const direct = { code: `${a.code}===${b.code}`, type: 'boolean' };
  if (a.type || b.type) return context.move(register, direct);
  return numeric(context, register, line, [a], direct, (site) => `equal(${a.code},${b.code},${site})`);
}

export function writeUnary(context: Context, operator: string, line: number, a: Operand, register: number): Operand {
  if (operator === 'not') return context.move(register, { code: truthiness(a, false), type: 'boolean' });
  if (operator === '#') {
    return context.operation(register, context.site(line, [a.origin]), (site) => `length(${a.code},${site})`);
  }
  const direct = { code: `-${a.code}`, type: 'number' };
  return numeric(context, register, line, [a], direct, (site) => `negate(${a.code},${a.code},${site})`);
}

/** Joins operands that start at a register, from the right as Lua does. */
export function writeConcat(context: Context, line: number, operands: Operand[], register: number): Operand {
  const { code } = operands.reduceRight((b, a, i) => {
    const site = context.site(line, [a.origin, b.origin]);
    return {
      ...context.operation(register + i, site, (name) => `concat(${a.code},${b.code},${name})`),
      origin: a.origin,
    };
  });
  return { code };
}

/** A table key: a string that is known now, or a value. */
export type Key = string | Operand;

export function writeGet(context: Context, line: number, object: Operand, key: Key, register: number): Operand {
  const access = typeof key === 'string' ? 'getField' : 'getIndex';
  const code = typeof key === 'string' ? context.out.field(key) : key.code;
  const site = context.site(line, [object.origin]);
  return context.operation(register, site, (name) => `${access}(${object.code},${code},${name})`);
}

export function writeSet(context: Context, line: number, object: Operand, key: Key, value: Operand): void {
  const { out } = context;
  const site = context.site(line, [object.origin]);
  const [access, code] = typeof key === 'string' ? ['setField', out.field(key)] : ['setIndex', key.code];
  const call = `${access}(${object.code},${code},${value.code},${out.constant(site)})`;
  out.suspendIf(`typeof ${call}==='symbol'`, { site, register: undefined, keepsAll: false });
}
