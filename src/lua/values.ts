import type { Table } from './table.ts';

/** Everything that a script can hold. nil is undefined, and a string is latin1: one character a byte. */
export type Value = undefined | boolean | number | string | LuaObject;

/** What a call returns: one value as itself, any other number of them as an array that nobody changes. */
export type Results = Value | readonly Value[];

/** Returned instead of results while the stack is being moved to the heap. See runtime/thread.ts. */
export const SUSPENDED: unique symbol = Symbol('suspended');
export type Suspended = typeof SUSPENDED;
export type Outcome = Results | Suspended;

export const NO_VALUES: readonly Value[] = [];

const ADDRESS_RANGE = 2 ** 44;

/** A value that has an identity. */
export abstract class LuaObject {
  /** Zero until it is asked for. */
  private identity = 0;
  /** Whether it outlasts scripts and holds none of their data, as the libraries do. No script can write to it. */
  readOnly = false;

  abstract get typeName(): string;

  /** Stands in for a pointer, in `tostring` and as a hash. */
  get address(): number {
    this.identity ||= Math.ceil(Math.random() * ADDRESS_RANGE);
    return this.identity;
  }
}

export type Code = (this: LuaFunction, ...args: Value[]) => Outcome;

export class LuaFunction extends LuaObject {
  readonly run: Code;
  /** The values of captured variables, or cells for those that are ever assigned. */
  readonly upvalues: readonly unknown[];
  /** Where the function finds its globals. A native function has none. */
  environment: Table | undefined;

  constructor(run: Code, upvalues: readonly unknown[] = NO_VALUES, environment?: Table) {
    super();
    this.run = run;
    this.upvalues = upvalues;
    this.environment = environment;
  }

  get typeName(): string {
    return 'function';
  }
}

export class Userdata extends LuaObject {
  metatable: Table | undefined = undefined;

  get typeName(): string {
    return 'userdata';
  }
}

/** The null pointer, which cjson uses for JSON's null. */
export class NullPointer extends Userdata {
  override get address(): number {
    return 0;
  }
}

export function typeName(value: Value): string {
  if (value === undefined) return 'nil';
  return typeof value === 'object' ? value.typeName : typeof value;
}

export function isTruthy(value: Value): boolean {
  return value !== undefined && value !== false;
}

export const isList: (outcome: Outcome) => outcome is readonly Value[] = Array.isArray;

/** Cuts results down to one value. */
export function first(results: Results): Value;
export function first(outcome: Outcome): Value | Suspended;
export function first(outcome: Outcome): Value | Suspended {
  if (!isList(outcome)) return outcome;
  return outcome.length === 0 ? undefined : outcome[0];
}

export function nth(results: Results, index: number): Value {
  if (isList(results)) return index < results.length ? results[index] : undefined;
  return index === 0 ? results : undefined;
}

export function toList(results: Results): readonly Value[] {
  return isList(results) ? results : [results];
}
