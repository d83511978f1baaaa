import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeCommand } from './encode-command.ts';
import { ReplyParser, ReplySyntaxError } from './reply-parser.ts';

const integer = (value) => ({ type: 'integer', value });
const bulk = (text) => ({ type: 'bulk', value: Buffer.from(text) });

const SAMPLES = [
  ['+OK\r\n', { type: 'status', value: 'OK' }],
  ['-ERR no\r\n', { type: 'error', value: 'ERR no' }],
  ['!4\r\nA\r\nB\r\n', { type: 'error', value: 'A\r\nB' }],
  [':-9223372036854775808\r\n', integer(-(2n ** 63n))],
  ['$2\r\n\r\n\r\n', bulk('\r\n')],
  ['$0\r\n\r\n', bulk('')],
  ['$-1\r\n', { type: 'null', value: null, of: 'bulk' }],
  ['*-1\r\n', { type: 'null', value: null, of: 'array' }],
  ['_\r\n', { type: 'null', value: null }],
  [',-inf\r\n', { type: 'double', value: -Infinity, text: '-inf' }],
  [',1.5e+300\r\n', { type: 'double', value: 1.5e300, text: '1.5e+300' }],
  ['#t\r\n', { type: 'boolean', value: true }],
  ['(123456789012345678901\r\n', { type: 'bignum', value: '123456789012345678901' }],
  ['=6\r\ntxt:hi\r\n', { type: 'verbatim', format: 'txt', value: Buffer.from('hi') }],
  ['*2\r\n~0\r\n:1\r\n', { type: 'array', value: [{ type: 'set', value: [] }, integer(1)] }],
  ['%1\r\n:1\r\n:2\r\n', { type: 'map', value: [[integer(1), integer(2)]] }],
  ['|1\r\n:1\r\n:2\r\n>1\r\n:3\r\n', { type: 'push', value: [integer(3)], attributes: [[integer(1), integer(2)]] }],
  ['*1\r\n|0\r\n:3\r\n', { type: 'array', value: [{ ...integer(3), attributes: [] }] }],
];

function parse(text, chunkBytes = text.length) {
  const parser = new ReplyParser();
  const replies = [];
  for (let at = 0; at < text.length; at += chunkBytes) {
    const chunk = Buffer.from(text.slice(at, at + chunkBytes), 'latin1');
    parser.push(chunk);
    chunk.fill(0);
    for (let reply = parser.next(); reply; reply = parser.next()) replies.push(reply);
  }
  return replies;
}

test('replies of every type are read however their bytes are split', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...SAMPLES)), fc.integer({ min: 1, max: 40 }), (samples, chunkBytes) => {
      expect(parse(samples.map(([text]) => text).join(''), chunkBytes)).toEqual(samples.map(([, reply]) => reply));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each(['HTTP/1.1', '+OK\n', ':1x\r\n', '$-2\r\n', '$1\r\nab\r\n', '%-1\r\n', '#x\r\n', ',x\r\n', '=1\r\na\r\n'])(
  '%j is refused',
  (text) => expect(() => parse(text)).toThrow(ReplySyntaxError),
);

test('nesting is bounded', () => {
  expect(() => parse('*1\r\n'.repeat(100_000))).toThrow('nested too deeply');
});

test('a parser that has met bad bytes reads nothing after them', () => {
  const parser = new ReplyParser();
  parser.push(Buffer.from(':x\r\n+OK\r\n'));
  expect(() => parser.next()).toThrow(ReplySyntaxError);
  expect(() => parser.next()).toThrow(ReplySyntaxError);
});

test('a command is framed with its strings in UTF-8 and its bytes untouched', () => {
  const frame = encodeCommand(['é', 1.5, Uint8Array.of(0xff), 2n ** 63n]).toString('latin1');
  expect(frame).toBe('*4\r\n$2\r\n\xc3\xa9\r\n$3\r\n1.5\r\n$1\r\n\xff\r\n$19\r\n9223372036854775808\r\n');
});
