import type { HeapBudget } from '../../engine/memory/heap-budget.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { MAX_PATTERN_BYTES, Regex } from '../../protocol/regex/regex.ts';
import { BACKREFERENCE, RegexError } from '../../protocol/regex/syntax.ts';
import { type Slice, toLowerCase } from '../../protocol/slice.ts';

const EMPTY_REGEX = new CommandError('ERR regular expression is empty');
const LONG_REGEX = new CommandError(`ERR regular expression is too long, maximum is ${MAX_PATTERN_BYTES} bytes`);
const NO_BACKREFERENCES = new CommandError('ERR regular expression backreferences are not supported');
/** With counted repetitions, even a short expression may have as many states as the longest. */
const HEAP_BYTES_PER_REGEX_BYTE = 512;
const OPEN_BRACE = 0x7b;

export type Predicate = (element: Slice) => boolean;
export type PredicateKind = (pattern: Slice, ignoresCase: boolean, heap: HeapBudget) => Predicate;

/** Searches as Knuth, Morris and Pratt do, so that no byte of an element is read twice. */
function containing(pattern: Slice, ignoresCase: boolean): Predicate {
  const wanted = ignoresCase ? pattern.toBuffer().map(toLowerCase) : pattern.toBuffer();
  /** For each length of a partial match: the longest shorter one that ends at the same byte. */
  const fallbacks = new Int32Array(wanted.length + 1);
  const extend = (matched: number, byte: number): number => {
    let length = matched;
    while (length > 0 && wanted[length] !== byte) length = fallbacks[length];
    return wanted[length] === byte ? length + 1 : 0;
  };
  for (let i = 1; i < wanted.length; i++) fallbacks[i + 1] = extend(fallbacks[i], wanted[i]);
  return ({ block: { bytes }, start, end }) => {
    let matched = 0;
    for (let at = start; at < end && matched < wanted.length; at++)
      matched = extend(matched, ignoresCase ? toLowerCase(bytes[at]) : bytes[at]);
    return matched === wanted.length;
  };
}

function equalling(pattern: Slice, ignoresCase: boolean): Predicate {
  if (!ignoresCase) return (element) => element.equals(pattern);
  const contains = containing(pattern, true);
  return (element) => element.length === pattern.length && contains(element);
}

function matchingRegex(pattern: Slice, ignoresCase: boolean, heap: HeapBudget): Predicate {
  if (pattern.length === 0) throw EMPTY_REGEX;
  if (pattern.length > MAX_PATTERN_BYTES) throw LONG_REGEX;
  const repeats = pattern.toBuffer().includes(OPEN_BRACE);
  heap.borrow(HEAP_BYTES_PER_REGEX_BYTE * (repeats ? MAX_PATTERN_BYTES : pattern.length));
  try {
    const regex = new Regex(pattern, { ignoresCase, dotMatchesNewline: true });
    return (element) => regex.test(element);
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    if (error.message === BACKREFERENCE) throw NO_BACKREFERENCES;
    throw new CommandError(`ERR invalid regular expression: ${error.message}`);
  }
}

/** By ARGREP's keyword. */
export const PREDICATES: ReadonlyMap<string, PredicateKind> = new Map<string, PredicateKind>([
  ['exact', equalling],
  ['match', containing],
  ['glob', (pattern, ignoresCase) => (element) => matchesGlob(pattern, element, ignoresCase)],
  ['re', matchingRegex],
]);
