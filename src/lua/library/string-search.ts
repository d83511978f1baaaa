import { ArgumentFault, LibraryFault } from '../errors.ts';
import { isDigit, toText } from '../number-text.ts';
import { callBack, runSteps, type Steps } from '../runtime/calls.ts';
import { index } from '../runtime/indexing.ts';
import type { LuaState } from '../runtime/state.ts';
import { Table } from '../table.ts';
import {
  first,
  isTruthy,
  LuaFunction,
  NO_VALUES,
  type Outcome,
  type Results,
  SUSPENDED,
  type Suspended,
  typeName,
  type Value,
} from '../values.ts';
import { type Args, intArg, integerArg, type Native, stringArg } from './arguments.ts';
import { Matcher } from './matcher.ts';
import { compilePattern, type Pattern } from './pattern.ts';
import { TextBuilder } from './text-builder.ts';

/** Compiling a pattern cannot be paused. */
const MAX_PATTERN_CHARS = 2 ** 20;
const MAX_CACHED_PATTERNS = 256;
const MAX_CACHED_PATTERN_CHARS = 256;
const BYTES_PER_PATTERN_CHAR = 256;
/** V8's own search is linear for a needle up to this long. */
const MAX_NATIVE_NEEDLE = 250;
const SPECIAL = /^[^\0^$*+?.([%-]*[\^$*+?.([%-]/;

/** A position of a string, which counts from the end if it is negative. */
export function fromStart(position: number, length: number): number {
  return position < 0 ? Math.max(position + length + 1, 0) : position;
}

/** The functions of the string library that take a pattern. */
export function searchFunctions(state: LuaState): Record<string, Native> {
  const cache = new Map<string, Pattern>();

  function matcherFor(subject: string, source: string, start: number, anchored = source.startsWith('^')): Matcher {
    const text = anchored ? source.slice(1) : source;
    let pattern = cache.get(text);
    if (!pattern) {
      if (text.length > MAX_PATTERN_CHARS) throw new LibraryFault('pattern too complex');
      state.charge(text.length * BYTES_PER_PATTERN_CHAR);
      pattern = compilePattern(text);
      if (cache.size === MAX_CACHED_PATTERNS) cache.clear();
      // A copy, since a slice of a longer string would keep all of that alive.
      if (text.length <= MAX_CACHED_PATTERN_CHARS) cache.set([...text].join(''), pattern);
    }
    const matcher = new Matcher(state, pattern, subject, anchored);
    matcher.restart(start);
    return matcher;
  }

  const gmatch: Native = (...args) => {
    const matcher = matcherFor(stringArg(args, 0), stringArg(args, 1), 0, false);
    return new LuaFunction(() => search(state, matcher, takeCaptures, NO_VALUES));
  };
  return {
    find(...args) {
      const subject = stringArg(args, 0);
      const pattern = stringArg(args, 1);
      const start = startArg(args, subject);
      if (isTruthy(args[3]) || !SPECIAL.test(pattern)) return findPlain(state, subject, pattern, start);
      return search(state, matcherFor(subject, pattern, start), boundsAndCaptures, undefined);
    },
    match(...args) {
      const subject = stringArg(args, 0);
      return search(state, matcherFor(subject, stringArg(args, 1), startArg(args, subject)), takeCaptures, undefined);
    },
    gmatch,
    gfind: gmatch,
    gsub(...args) {
      const subject = stringArg(args, 0);
      const pattern = stringArg(args, 1);
      const limit = intArg(args, 3, subject.length + 1);
      const replacement = args[2] instanceof Table || args[2] instanceof LuaFunction ? args[2] : toText(args[2]);
      if (replacement === undefined) throw new ArgumentFault(2, 'string/function/table expected');
      const matcher = matcherFor(subject, pattern, 0);
      return runSteps(
        state,
        substitute(state, matcher, replacement, pattern.startsWith('^') ? Math.min(limit, 1) : limit),
      );
    },
  };
}

function startArg(args: Args, subject: string): number {
  return Math.min(Math.max(fromStart(integerArg(args, 2, 1), subject.length) - 1, 0), subject.length);
}

function search(state: LuaState, matcher: Matcher, found: (matcher: Matcher) => Results, missing: Results): Outcome {
  const matched = matcher.search();
  if (matched === undefined) return state.suspend({ resume: () => search(state, matcher, found, missing) });
  return matched ? found(matcher) : missing;
}

function boundsAndCaptures(matcher: Matcher): Results {
  return [matcher.start + 1, matcher.end, ...matcher.captures(0)];
}

function takeCaptures(matcher: Matcher): Results {
  const captures = matcher.captures(1);
  passMatch(matcher);
  return captures;
}

function passMatch(matcher: Matcher): void {
  matcher.restart(Math.max(matcher.end, matcher.start + 1));
}

function findPlain(state: LuaState, subject: string, needle: string, start: number): Outcome {
  const head = needle.slice(0, MAX_NATIVE_NEEDLE);
  for (let from = start; ; ) {
    const at = subject.indexOf(head, from);
    state.charge((at < 0 ? subject.length : at) - from + needle.length);
    if (at < 0) return undefined;
    if (head === needle || subject.startsWith(needle, at)) return [at + 1, at + needle.length];
    from = at + 1;
    if (state.spend(1)) return state.suspend({ resume: () => findPlain(state, subject, needle, from) });
  }
}

function* substitute(
  state: LuaState,
  matcher: Matcher,
  replacement: string | Table | LuaFunction,
  limit: number,
): Steps {
  const { subject } = matcher;
  const result = new TextBuilder(state);
  let copied = 0;
  let count = 0;
  while (count < limit) {
    const matched = matcher.search();
    if (matched === false) break;
    if (matched) {
      count++;
      result.add(subject.slice(copied, matcher.start));
      copied = matcher.end;
      if (typeof replacement === 'string') {
        state.fuel -= replacement.length >> 3;
        expand(result, matcher, replacement);
      } else {
        const outcome = lookUp(state, matcher, replacement);
        result.add(replacementText(matcher, outcome === SUSPENDED ? first(yield) : outcome));
      }
      passMatch(matcher);
    }
    if (!matched || state.spend(1)) yield;
  }
  result.add(subject.slice(copied));
  return [result.finish(), count];
}

function lookUp(state: LuaState, matcher: Matcher, source: Table | LuaFunction): Value | Suspended {
  if (source instanceof Table) return index(state, source, matcher.capture(0));
  return callBack<Value>(state, undefined, source, matcher.captures(1), first);
}

function replacementText(matcher: Matcher, value: Value): string {
  const text = isTruthy(value) ? toText(value) : matcher.subject.slice(matcher.start, matcher.end);
  if (text === undefined) throw new LibraryFault(`invalid replacement value (a ${typeName(value)})`);
  return text;
}

function expand(result: TextBuilder, matcher: Matcher, template: string): void {
  let from = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', from)) {
    result.add(template.slice(from, at));
    const char = template[at + 1] ?? '\0';
    if (char === '0') result.add(matcher.subject.slice(matcher.start, matcher.end));
    else result.add(isDigit(char.charCodeAt(0)) ? String(matcher.capture(Number(char) - 1)) : char);
    from = at + 2;
  }
  result.add(template.slice(from));
}
