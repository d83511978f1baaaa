import { expect, test } from 'vitest';
import { Random } from '../../structures/random.ts';
import { Slice } from '../slice.ts';
import { Regex } from './regex.ts';
import { RegexError } from './syntax.ts';

const bytesOf = (text: string) => Slice.of(Buffer.from(text));
const matches = (pattern, subject, options = {}) => new Regex(bytesOf(pattern), options).test(bytesOf(subject));

test("random patterns match what JavaScript's engine matches", () => {
  const random = new Random(1, 2, 3);
  const pick = (choices) => choices[random.below(choices.length)];
  const some = (make) => Array.from({ length: random.below(4) }, make).join('');
  const atom = (depth) =>
    depth > 0 && random.below(3) === 0
      ? `(${pattern(depth - 1)}|${pattern(depth - 1)})`
      : pick(['a', 'b', 'B', '.', '[ab]', '[^a]', '[a-c1]', '\\d', '\\W', '\\s', '\\.']);
  const repeat = () => pick(['', '', '', '*', '+', '?', '*?', '{2}', '{1,2}', '{2,}', '{0}']);
  const pattern = (depth) => some(() => (random.below(6) ? atom(depth) + repeat() : pick(['^', '$', '\\b', '\\B'])));
  for (let round = 0; round < 1500; round++) {
    const [source, flags] = [pattern(2), pick(['', 'i', 'm', 's'])];
    const regex = new Regex(bytesOf(flags ? `(?${flags})${source}` : source));
    for (let i = 0; i < 6; i++) {
      const subject = some(() => some(() => pick([...'aabB1 .\n'])));
      expect(regex.test(bytesOf(subject)), `/${source}/${flags} on ${subject}`).toBe(
        RegExp(source, flags).test(subject),
      );
    }
  }
});

test.each([
  ['^.$', 'é'],
  ['^\\w+$', 'größe'],
  ['(?i)É', 'é'],
  ['^[α-ω]{2}$', 'βγ'],
  ['^.$', '🚀'],
])('%s matches %s as text, but not as bytes', (pattern, subject) => {
  expect([matches(pattern, subject, { isUnicode: true }), matches(pattern, subject)]).toEqual([true, false]);
});

test.each([
  ['^[[:upper:]][[:^alpha:]]', 'A1', 'AB'],
  ['[]-]', '-', 'a'],
  ['\\p{Greek}\\PL', 'β1', 'βγ'],
  ['(?i:a)b', 'Ab', 'AB'],
  ['(?x) a b # comment', 'ab', 'a b'],
  ['\\<(?P<word>b)\\>', 'a b', 'ab'],
  ['\\x41\\u{e9}\\t', 'Aé\t', 'Aét'],
])('%s matches %j and not %j', (pattern, ...subjects) => {
  expect(subjects.map((subject) => matches(pattern, subject, { isUnicode: true }))).toEqual([true, false]);
});

test.each(['(', ')', '[a', '*a', 'a{2,1}', '[b-a]', '(a)\\1', '(?=a)', 'a\\', '[[:no:]]', '((){999}){999}'])(
  '%s is refused',
  (pattern) => expect(() => matches(pattern, '')).toThrow(RegexError),
);

test('a pattern that makes a backtracking engine explode takes a few steps for each byte', () => {
  let steps = 0;
  const meter = { spend: (count) => (steps += count) };
  expect(new Regex(bytesOf('^(a+)+$')).test(bytesOf(`${'a'.repeat(10_000)}!`), meter)).toBe(false);
  expect(steps).toBeLessThan(100_000);
});

test('any bytes are a pattern or a RegexError', () => {
  const random = new Random(4, 5, 6);
  const alphabet = [...'ab\\()[]{}|*+?^$.-,:1pPxi<>é'];
  for (let round = 0; round < 3000; round++) {
    const pattern = Array.from({ length: random.below(9) }, () => alphabet[random.below(alphabet.length)]).join('');
    try {
      matches(pattern, 'ab1é', { isUnicode: round % 2 === 0 });
    } catch (error) {
      expect(error, pattern).toBeInstanceOf(RegexError);
    }
  }
});
