import { expect, test } from 'vitest';
import { matchesGlob } from './glob.ts';
import { Slice } from './slice.ts';

const matches = (pattern, text, ignoreCase = false) => matchesGlob(Slice.of(pattern), Slice.of(text), ignoreCase);

test.each([
  ['h?llo', 'hello', 'hllo'],
  ['h*llo', 'hllllo', 'hllox'],
  ['*a*b**', 'xaab', 'xba'],
  ['h[ae]llo', 'hallo', 'hillo'],
  ['h[^e]llo', 'hallo', 'hello'],
  ['[a-c]', 'b', 'd'],
  ['[c-a]', 'b', '-'],
  ['[ab', 'b', '[ab'],
  ['[^', 'x', 'xx'],
  ['[a-]', '^', '-'],
  ['[\\]]', ']', '\\'],
  ['\\*', '*', 'a'],
  ['a\\', 'a\\', 'a'],
  ['[\x01-\xff]', '\x80', '\0'],
  ['', '', 'a'],
  ['**', 'a', ''],
])('%j matches %j but not %j', (pattern, yes, no) => {
  expect([matches(pattern, yes), matches(pattern, no)]).toEqual([true, false]);
});

test('a lone star matches the empty text', () => {
  expect(matches('*', '')).toBe(true);
});

test('letter case is ignored only on request', () => {
  expect(matches('MAX[L-N]*', 'maxmemory')).toBe(false);
  expect(matches('MAX[L-N]*', 'maxmemory', true)).toBe(true);
});

test('a pattern that would backtrack exponentially is answered', () => {
  expect(matches(`${'a*'.repeat(200)}b`, 'a'.repeat(5000))).toBe(false);
});

test('a pattern with over a thousand stars matches nothing, as in Redis', () => {
  expect(matches('*?'.repeat(1000), 'a'.repeat(2000))).toBe(true);
  expect(matches('*?'.repeat(1001), 'a'.repeat(2000))).toBe(false);
});

test('bytes beyond the end of the pattern are not part of it', () => {
  const pattern = new Slice(Slice.of('[a-z]').block, 0, 3);
  expect(matchesGlob(pattern, Slice.of('m'))).toBe(false);
});
