import { type Slice, toLowerCase } from './slice.ts';

const STAR = 0x2a;
const QUESTION_MARK = 0x3f;
const OPEN = 0x5b;
const CLOSE = 0x5d;
const BACKSLASH = 0x5c;
const CARET = 0x5e;
const DASH = 0x2d;
const NO_MATCH = -1;
/** Redis gives up on a pattern with more runs of stars than this before its last element. */
const MAX_STAR_RUNS = 1000;

/**
 * Matches Redis's glob patterns: `*`, `?`, `[a-z]`, `[^abc]` and `\` escapes.
 *
 * As in KEYS, SCAN and ACL, a lone `*` matches the empty text, and no longer pattern does.
 */
export function matchesGlob(pattern: Slice, text: Slice, ignoreCase = false): boolean {
  const { end } = pattern;
  const { bytes } = pattern.block;
  if (text.length === 0) return pattern.length === 0 || (pattern.length === 1 && bytes[pattern.start] === STAR);
  let at = pattern.start;
  let index = 0;
  // Only the latest star ever needs to take more: whatever an earlier one could take, it can too.
  let afterStar = NO_MATCH;
  let starEnd = 0;
  let starRuns = 0;
  while (index < text.length) {
    if (at < end && bytes[at] === STAR) {
      while (at < end && bytes[at] === STAR) at++;
      if (at === end) return true;
      if (++starRuns > MAX_STAR_RUNS) return false;
      afterStar = at;
      starEnd = index;
    }
    at = at < end ? matchElement(bytes, at, end, text.byteAt(index++), ignoreCase) : NO_MATCH;
    if (at === NO_MATCH) {
      if (afterStar === NO_MATCH) return false;
      at = afterStar;
      index = ++starEnd;
    }
  }
  while (at < end && bytes[at] === STAR) at++;
  return at === end;
}

/** Tries the element at `at` on one byte, and returns where the next element starts. */
function matchElement(pattern: Uint8Array, at: number, end: number, byte: number, ignoreCase: boolean): number {
  if (pattern[at] === QUESTION_MARK) return at + 1;
  if (pattern[at] === OPEN) return matchClass(pattern, at + 1, end, byte, ignoreCase);
  const literal = pattern[at] === BACKSLASH && at + 1 < end ? at + 1 : at;
  return fold(pattern[literal], ignoreCase) === fold(byte, ignoreCase) ? literal + 1 : NO_MATCH;
}

/** A class that is never closed runs to the end of the pattern, and a range may be written backwards. */
function matchClass(pattern: Uint8Array, start: number, end: number, byte: number, ignoreCase: boolean): number {
  const negated = start < end && pattern[start] === CARET;
  const folded = fold(byte, ignoreCase);
  let found = false;
  let at = negated ? start + 1 : start;
  while (at < end && pattern[at] !== CLOSE) {
    const first = pattern[at];
    if (first === BACKSLASH && at + 1 < end) {
      found ||= pattern[at + 1] === byte;
      at += 2;
    } else {
      const isRange = at + 2 < end && pattern[at + 1] === DASH;
      const last = isRange ? pattern[at + 2] : first;
      found ||= folded >= fold(Math.min(first, last), ignoreCase) && folded <= fold(Math.max(first, last), ignoreCase);
      at += isRange ? 3 : 1;
    }
  }
  return found === negated ? NO_MATCH : Math.min(at + 1, end);
}

function fold(byte: number, ignoreCase: boolean): number {
  return ignoreCase ? toLowerCase(byte) : byte;
}
