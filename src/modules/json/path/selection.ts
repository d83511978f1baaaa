import { CommandError } from '../../../protocol/command-error.ts';
import { Regex } from '../../../protocol/regex/regex.ts';
import { RegexError } from '../../../protocol/regex/syntax.ts';
import { Slice } from '../../../protocol/slice.ts';
import { JsonNode } from '../storage/node.ts';
import { areIdentical, type Comparable, comparableOf, compare } from './comparison.ts';
import type { CompiledCache } from './compiled-cache.ts';
import type { Filter, Operand, Operator, Step } from './path.ts';

/** A visitor returns this to see no more matches. */
export const STOP = Symbol('stop');
export type Visitor = (node: JsonNode) => unknown;

const TOO_COSTLY = new CommandError('ERR the path takes too many steps for a document of this size');
/** About what compiling a regular expression costs, in steps. */
const COMPILATION_STEPS = 2000;

/** A pattern that is malformed or too big matches nothing, as in Redis. */
export function compileRegex(pattern: Slice): Regex | undefined {
  try {
    return new Regex(pattern, { isUnicode: true });
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
}

/**
 * Finds a path's matches in one document, in Redis's order. Descents and filters multiply each other's work, so it
 * counts its steps, and gives up after so many.
 */
export class Selection {
  readonly #root: JsonNode;
  readonly #regexes: CompiledCache<Regex | undefined>;
  #stepsLeft: number;

  constructor(root: JsonNode, regexes: CompiledCache<Regex | undefined>, maxSteps: number) {
    this.#root = root;
    this.#regexes = regexes;
    this.#stepsLeft = maxSteps;
  }

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw TOO_COSTLY;
  }

  /** Applies the steps from `index` on to a node. Returns whether the visitor stopped it. */
  walk(node: JsonNode, steps: readonly Step[], index: number, visit: Visitor): boolean {
    this.spend(1);
    if (index === steps.length) return visit(node) === STOP;
    if (!node.isContainer) return false;
    const step = steps[index];
    const entry = node.entries();
    const next = index + 1;
    switch (step.kind) {
      case 'names':
        if (!node.isObject) return false;
        this.spend(step.names.length);
        for (const name of step.names) if (entry.find(name) && this.walk(entry, steps, next, visit)) return true;
        return false;
      case 'indexes':
        if (!node.isArray) return false;
        this.spend(step.indexes.length);
        for (const at of step.indexes)
          if (entry.seek(positionIn(node, at)) && this.walk(entry, steps, next, visit)) return true;
        return false;
      case 'slice':
        if (!node.isArray) return false;
        for (
          let at = positionIn(node, step.start), end = positionIn(node, step.end);
          at < end && entry.seek(at);
          at += step.stride
        )
          if (this.walk(entry, steps, next, visit)) return true;
        return false;
      case 'descent':
        if (this.walk(node, steps, next, visit)) return true;
        while (entry.next()) if (this.walk(entry, steps, index, visit)) return true;
        return false;
      case 'wildcard':
        while (entry.next()) if (this.walk(entry, steps, next, visit)) return true;
        return false;
      case 'filter':
        while (entry.next()) if (this.#passes(entry, step.filter) && this.walk(entry, steps, next, visit)) return true;
        return false;
    }
  }

  #passes(node: JsonNode, filter: Filter): boolean {
    this.spend(1);
    switch (filter.kind) {
      case 'all':
        return filter.parts.every((part) => this.#passes(node, part));
      case 'any':
        return filter.parts.some((part) => this.#passes(node, part));
      case 'exists':
        return this.#some(node, filter.operand, () => true);
      case 'comparison': {
        const { left, operator, right } = filter;
        // What is missing equals nothing, so it passes `!=`.
        const holds = this.#some(node, left, (a) => this.#some(node, right, (b) => this.#relates(a, operator, b)));
        return operator === '!=' ? !holds : holds;
      }
    }
  }

  #some(current: JsonNode, operand: Operand, test: (value: Comparable) => boolean): boolean {
    if (operand.kind === 'literal') return test(operand.value);
    const start = operand.isFromRoot ? this.#root : current;
    return this.walk(start, operand.steps, 0, (node) => test(comparableOf(node)) && STOP);
  }

  /** `!=` is asked as `==`. */
  #relates(a: Comparable, operator: Operator, b: Comparable): boolean {
    if (operator === '=~') return a instanceof Slice && b instanceof Slice && this.#matches(a, b);
    if (a instanceof Slice && b instanceof Slice) this.spend(Math.min(a.length, b.length) >> 4);
    if (a instanceof JsonNode && b instanceof JsonNode) return this.#relatesContainers(a, operator, b);
    const order = compare(a, b);
    if (operator === '==' || operator === '!=') return order === 0;
    return operator === '<' ? order < 0 : operator === '<=' ? order <= 0 : operator === '>' ? order > 0 : order >= 0;
  }

  #relatesContainers(a: JsonNode, operator: Operator, b: JsonNode): boolean {
    return operator !== '<' && operator !== '>' && areIdentical(a, b, this);
  }

  #matches(subject: Slice, pattern: Slice): boolean {
    const { misses } = this.#regexes;
    const regex = this.#regexes.get(pattern);
    if (this.#regexes.misses !== misses) this.spend(COMPILATION_STEPS);
    return regex?.test(subject, this) === true;
  }
}

/** A negative index counts from the end. As in Redis, one before the start means the first element. */
export function positionIn(array: JsonNode, index: number): number {
  return index < 0 ? Math.max(0, array.count + index) : index;
}
