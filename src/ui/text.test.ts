import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toByteString } from '../protocol/bytes.ts';
import { fromNotation, isPlainText, searchPattern, shown, toNotation } from './text.ts';

const pieces = fc.oneof(
  fc.integer({ min: 0, max: 255 }).map((byte) => String.fromCharCode(byte)),
  fc.constantFrom('\\', '\\x41', '"', '\r\n', 'n', ...['é', '茶', '😀', '\ufeff', '\u202e'].map(toByteString)),
);

test('any bytes come back the same from every notation that is offered for them', () => {
  const comesBack = (parts: string[]) => {
    const bytes = parts.join('');
    for (const notation of isPlainText(bytes) ? ['text', 'escaped', 'hex'] : ['escaped', 'hex']) {
      // A text field turns every line end into a line feed.
      const inField = toNotation(bytes, notation).replace(/\r\n?/g, '\n');
      expect(fromNotation(inField, notation)).toBe(bytes);
    }
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 6 }), comesBack), { seed: 1, numRuns: 1000 });
});

test('hexadecimal that is not whole bytes is refused', () => {
  expect(['4', '4g', '41 4'].map((text) => fromNotation(text, 'hex'))).toEqual([undefined, undefined, undefined]);
});

test('what is invisible or changes the direction of text is escaped, and a cut keeps whole characters', () => {
  expect(shown(toByteString('a\u202eb\n茶'))).toBe('a\\xe2\\x80\\xaeb\\n茶');
  expect(shown(toByteString('茶茶'), 4)).toBe('茶…');
});

test('a search is literal unless it has a wildcard', () => {
  expect(['a[1]', 'user:*'].map(searchPattern)).toEqual(['*a\\[1\\]*', 'user:*']);
});
