import { spell } from '#runtime/toolkit';
import { invalidArgument } from './errors.ts';

export interface Rule {
  readonly expected: string;
  readonly isRequired?: boolean;
  accepts(value: unknown): boolean;
}

/** Node's timers fire at once beyond this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const CENTURY_MS = 100 * 365 * 86_400_000;
/** Half of a surrogate pair has no UTF-8 form, so two such strings could name one key. */
const LONE_SURROGATE = /\p{Surrogate}/u;

export const required = (rule: Rule): Rule => ({ ...rule, isRequired: true });

export const between = (least: number, most: number): Rule => ({
  expected: `a number from ${least} to ${most}`,
  accepts: (value) => typeof value === 'number' && value >= least && value <= most,
});

export const integer = (least: number, most = Number.MAX_SAFE_INTEGER): Rule => ({
  expected:
    most === Number.MAX_SAFE_INTEGER ? `an integer of at least ${least}` : `an integer from ${least} to ${most}`,
  accepts: (value) => Number.isInteger(value) && between(least, most).accepts(value),
});

export const oneOf = (...choices: unknown[]): Rule => ({
  expected: choices.map(spell).join(' or '),
  accepts: (value) => choices.includes(value),
});

/** A time that this process waits. */
export const timerMs = (least: number): Rule => between(least, LONGEST_TIMER_MS);
/** A time that only the server counts. */
export const spanMs = (least: number): Rule => between(least, CENTURY_MS);

export const flag = oneOf(true, false);
export const callback: Rule = { expected: 'a function', accepts: (value) => typeof value === 'function' };
export const object: Rule = { expected: 'an object', accepts: (value) => typeof value === 'object' && value !== null };
export const list: Rule = { expected: 'an array', accepts: Array.isArray };
export const abortSignal: Rule = { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal };

export const text: Rule = {
  expected: 'a well-formed string',
  accepts: (value) => typeof value === 'string' && !LONE_SURROGATE.test(value),
};

export const label: Rule = {
  expected: 'a well-formed string that is not empty',
  accepts: (value) => text.accepts(value) && value !== '',
};

/** Braces would change which cluster slot a key is in. */
export const keyPart: Rule = {
  expected: 'a string that is not empty and has no braces',
  accepts: (value) => label.accepts(value) && !/[{}]/.test(value as string),
};

export function check(name: string, value: unknown, rule: Rule): void {
  if (rule.accepts(value)) return;
  throw invalidArgument(`${name} must be ${rule.expected}, not ${spell(value)}`);
}

/** Checks every option, and refuses unknown ones: a misspelt option would otherwise turn a protection off. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: Record<keyof Options, Rule>,
): void {
  check(`${owner}: options`, options, object);
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(rules, name));
  if (unknown) throw invalidArgument(`${owner}: ${unknown} is not an option; it has ${Object.keys(rules).join(', ')}`);
  for (const [name, rule] of Object.entries<Rule>(rules)) {
    const value = options[name as keyof Options];
    if (value !== undefined || rule.isRequired) check(`${owner}: ${name}`, value, rule);
  }
}
