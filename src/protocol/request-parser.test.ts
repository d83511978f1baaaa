import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from './block.ts';
import { encodeCommand } from './encode-command.ts';
import { INCOMPLETE, ProtocolError, RequestParser } from './request-parser.ts';

/** Feeds the input in pieces, moving what is left over to another buffer each time. */
function parseAll(input, pieceSizes = [Infinity], authenticated = true) {
  const parser = new RequestParser({ maxBulkBytes: 2 ** 29 });
  const results = [];
  let start = 0;
  for (let end = 0, piece = 0; end < input.length; piece++) {
    end = Math.min(input.length, end + pieceSizes[piece % pieceSizes.length]);
    while (start < end) {
      const block = new Block(Buffer.from(`${'#'.repeat(piece % 5)}${input.slice(start, end)}1\r\n`, 'latin1'));
      try {
        const frameEnd = parser.parse(block, piece % 5, (piece % 5) + end - start, authenticated);
        if (frameEnd === INCOMPLETE) break;
        results.push(parser.args.range(0).map(String));
        start += frameEnd - (piece % 5);
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        return [...results, error.message];
      }
    }
  }
  return results;
}

const pieceSizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

test('commands come out the same however their bytes are split', () => {
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.uint8Array({ maxLength: 120 }), { minLength: 1, maxLength: 80 })),
      pieceSizes,
      (commands, sizes) => {
        const input = commands.map((command) => encodeCommand(command).toString('latin1')).join('');
        expect(parseAll(input, sizes)).toEqual(
          commands.map((command) => command.map((part) => Buffer.from(part).toString('latin1'))),
        );
      },
    ),
    { seed: 4, numRuns: 200 },
  );
});

test('garbage gives the same commands or the same error however it is split', () => {
  const token = fc.constantFrom(
    '*',
    '$',
    '*1\r\n',
    '*2\r\n',
    '$1\r\n',
    '$0\r\n',
    '\r\n',
    '\r',
    '\n',
    '-',
    '0',
    '1',
    '99999999999',
    'a',
    ' ',
    '"',
    '\0',
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 30, size: 'max' }), pieceSizes, (tokens, sizes) => {
      expect(parseAll(tokens.join(''), sizes)).toEqual(parseAll(tokens.join('')));
    }),
    { seed: 5, numRuns: 5000 },
  );
});

test('inline commands may quote, and empty frames have no arguments', () => {
  expect(parseAll('SET k "a b\\x41"\r\n\n*0\r\n*-5\r\nPING\n')).toEqual([['SET', 'k', 'a bA'], [], [], [], ['PING']]);
});

test.each([
  ['*x\r\n', 'invalid multibulk length'],
  ['*01\r\n', 'invalid multibulk length'],
  ['*2147483648\r\n', 'invalid multibulk length'],
  ['*1\r\n+a\r\n', "expected '$', got '+'"],
  ['*1\r\n$-1\r\n', 'invalid bulk length'],
  ['*1\r\n$536870913\r\n', 'invalid bulk length'],
  ['SET "a\r\n', 'unbalanced quotes in request'],
])('%j is refused', (input, message) => {
  expect(parseAll(input)).toEqual([message]);
});

test.each([
  ['', 'too big inline request'],
  ['*', 'too big mbulk count string'],
  ['*1\r\n$', 'too big bulk count string'],
])('an endless line after %j is refused', (prefix, message) => {
  expect(parseAll(prefix + '1'.repeat(70_000), [5000])).toEqual([message]);
});

test('only small frames are allowed before AUTH', () => {
  expect(parseAll('*11\r\n', [9], false)).toEqual(['unauthenticated multibulk length']);
  expect(parseAll('*1\r\n$16385\r\n', [9], false)).toEqual(['unauthenticated bulk length']);
});
