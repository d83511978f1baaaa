import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indented } from './json-text.ts';

test('a document is laid out as JSON.stringify would', () => {
  const agrees = (value: unknown) => void expect(indented(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  fc.assert(fc.property(fc.jsonValue({ maxDepth: 4 }), agrees), { seed: 1 });
});

test('numbers keep their digits', () => {
  expect(indented('[1.0,9007199254740993]')).toBe('[\n  1.0,\n  9007199254740993\n]');
});
