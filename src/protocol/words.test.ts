import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quote, splitWords } from './words.ts';

test.each([
  ['', []],
  [' set\tk  v\r\n', ['set', 'k', 'v']],
  [`"a b" '' ""`, ['a b', '', '']],
  [String.raw`"\x41\xzz\n\a\q\"\\"`, ['Axzz\n\x07q"\\']],
  [String.raw`'it\'s \n \\ '`, [String.raw`it's \n \\ `]],
  ['key:"a b" c\\', ['key:a b', 'c\\']],
  ['a\xa0b', ['a\xa0b']],
  ['a b\0c', ['a', 'b']],
])('%j splits into %j', (line, words) => {
  expect(splitWords(line)).toEqual(words);
});

test.each(['"a', "'a", '"a"b', `'a'"b"`, '"a\\"', '"a\\'])('%s has unbalanced quotes', (line) => {
  expect(splitWords(line)).toBeUndefined();
});

test('quoting escapes all but printable ASCII', () => {
  expect(quote('a "b"\\\n\r\t\x07\b\0\x7f\xe9')).toBe(String.raw`"a \"b\"\\\n\r\t\a\b\x00\x7f\xe9"`);
});

test('quoted words split back into the same bytes', () => {
  const word = fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('latin1'));
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitWords(words.map(quote).join(' '))).toEqual(words);
    }),
    { seed: 1, numRuns: 500 },
  );
});
