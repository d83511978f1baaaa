import { LibraryFault } from '../errors.ts';
import type { LuaState } from '../runtime/state.ts';
import type { Value } from '../values.ts';
import { contains, type Item, type Pattern, Step } from './pattern.ts';

const FAILED = -1;
const BYTES_PER_FUEL_LOG = 3;

/** A backtracking search that keeps its whole progress in fields, so that it can stop and go on. */
export class Matcher {
  readonly subject: string;
  /** Where the current attempt, or the match, starts. */
  start = 0;
  /** How far the attempt has got, or where the match ends. */
  end = 0;
  readonly #state: LuaState;
  readonly #pattern: Pattern;
  readonly #anchored: boolean;
  #next = 0;
  /** The start and end of each capture. */
  readonly #bounds: number[] = [];
  /** For each repetition that could still end elsewhere: its item, where it ends now, and its earliest end. */
  readonly #choices: number[] = [];
  #choiceCount = 0;

  constructor(state: LuaState, pattern: Pattern, subject: string, anchored: boolean) {
    this.#state = state;
    this.#pattern = pattern;
    this.subject = subject;
    this.#anchored = anchored;
  }

  restart(start: number): void {
    this.start = start;
    this.end = start;
    this.#next = 0;
    this.#choiceCount = 0;
  }

  /** Whether there is a match from the start on. Undefined means: suspend, and then ask again. */
  search(): boolean | undefined {
    const { items } = this.#pattern;
    while (this.start <= this.subject.length) {
      if (this.#next === items.length) return true;
      const end = this.#step(items[this.#next], this.end);
      if (end !== FAILED) {
        this.end = end;
        this.#next++;
      } else if (!this.#backtrack()) {
        if (this.#anchored) return false;
        this.restart(this.#plausibleStart(this.start + 1));
      }
      if (this.#state.spend(1)) return undefined;
    }
    return false;
  }

  /** A capture of the match. Without any, the first is the whole match. */
  capture(index: number): string | number {
    const { captures } = this.#pattern;
    if (index >= captures.length) {
      if (index > 0) throw new LibraryFault('invalid capture index');
      return this.subject.slice(this.start, this.end);
    }
    if (captures[index] === 'unfinished') throw new LibraryFault('unfinished capture');
    return captures[index] === 'position' ? this.#bounds[2 * index] + 1 : this.#captured(index);
  }

  captures(atLeast: number): Value[] {
    const values: Value[] = [];
    for (let i = 0; i < Math.max(this.#pattern.captures.length, atLeast); i++) values.push(this.capture(i));
    return values;
  }

  /** Skips the offsets at which the first item is sure to fail. */
  #plausibleStart(from: number): number {
    const { subject } = this;
    const { step, min, set } = this.#pattern.items[0];
    let at = from;
    if (step === Step.Greedy && min > 0) while (at < subject.length && !contains(set, subject.charCodeAt(at))) at++;
    this.#scanned(at - from);
    return at;
  }

  #captured(index: number): string {
    return this.subject.slice(this.#bounds[2 * index], this.#bounds[2 * index + 1]);
  }

  /** Matches one item at an offset, and returns the offset after it. */
  #step(item: Item, at: number): number {
    const { subject } = this;
    switch (item.step) {
      case Step.Greedy: {
        const limit = Math.min(subject.length, at + item.max);
        let end = at;
        while (end < limit && contains(item.set, subject.charCodeAt(end))) end++;
        this.#scanned(end - at);
        if (end > at + item.min) this.#addChoice(end, at + item.min);
        return end < at + item.min ? FAILED : end;
      }
      case Step.Lazy:
        this.#addChoice(at, at);
        return at;
      case Step.Open:
        this.#bounds[2 * item.capture] = at;
        return at;
      case Step.Close:
        this.#bounds[2 * item.capture + 1] = at;
        return at;
      case Step.Balanced:
        return this.#balanced(item.text, at);
      case Step.Frontier: {
        // Outside the subject, the byte is zero.
        const before = contains(item.set, subject.charCodeAt(at - 1) || 0);
        return !before && contains(item.set, subject.charCodeAt(at) || 0) ? at : FAILED;
      }
      case Step.BackReference: {
        if (this.#pattern.captures[item.capture] === 'position') return FAILED;
        const text = this.#captured(item.capture);
        this.#scanned(text.length);
        return subject.startsWith(text, at) ? at + text.length : FAILED;
      }
      case Step.End:
        return at === subject.length ? at : FAILED;
      case Step.Malformed:
        throw new LibraryFault(item.text);
    }
  }

  #balanced(delimiters: string, start: number): number {
    const { subject } = this;
    if (subject[start] !== delimiters[0]) return FAILED;
    let depth = 1;
    let at = start + 1;
    for (; at < subject.length && depth > 0; at++) {
      if (subject[at] === delimiters[1]) depth--;
      else if (subject[at] === delimiters[0]) depth++;
    }
    this.#scanned(at - start);
    return depth === 0 ? at : FAILED;
  }

  #scanned(bytes: number): void {
    this.#state.fuel -= bytes >> BYTES_PER_FUEL_LOG;
  }

  #addChoice(end: number, earliest: number): void {
    this.#choices[this.#choiceCount++] = this.#next;
    this.#choices[this.#choiceCount++] = end;
    this.#choices[this.#choiceCount++] = earliest;
  }

  /** Moves the end of the last repetition that has another. Captures after it are simply made again. */
  #backtrack(): boolean {
    const choices = this.#choices;
    for (; this.#choiceCount > 0; this.#choiceCount -= 3) {
      const top = this.#choiceCount - 3;
      const { step, set } = this.#pattern.items[choices[top]];
      const end = choices[top + 1];
      const canMove =
        step === Step.Lazy
          ? end < this.subject.length && contains(set, this.subject.charCodeAt(end))
          : end > choices[top + 2];
      if (!canMove) continue;
      this.end = step === Step.Lazy ? end + 1 : end - 1;
      this.#next = choices[top] + 1;
      choices[top + 1] = this.end;
      return true;
    }
    return false;
  }
}
