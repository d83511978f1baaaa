import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storageCodec } from './codec.ts';
import { UnstorableValueError } from './errors.ts';

const { encode, decode } = storageCodec();
const throughRedis = (value) => decode(Buffer.from(encode(value)).toString());

test('any supported value comes back as it went in', () => {
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withNullPrototype: true };
  const values = fc.anything({ ...kinds, key: fc.oneof(fc.constantFrom('$', '__proto__', 'toJSON'), fc.string()) });
  fc.assert(
    fc.property(values, (value) => void expect(throughRedis(value)).toStrictEqual(value)),
    { seed: 9, numRuns: 500 },
  );
});

const shared = { n: 1 };
test.each([
  [-0],
  [[Number.NaN, -Infinity, undefined]],
  ['half a pair: \ud83d'],
  [{ $: ['Date', '0'] }],
  [{ at: new Date(0), like: '1970-01-01T00:00:00.000Z', gone: undefined }],
  [[Buffer.from([0, 255]), new Uint8Array([1, 2, 3]).subarray(1)]],
  [[shared, shared]],
])('%o survives', (value) => expect(throughRedis(value)).toStrictEqual(value));

const circle = { inner: {} };
circle.inner.outer = circle;
test.each([
  [{ user: { save() {} } }, 'value.user.save is a function'],
  [[Symbol()], 'value.0 is a symbol'],
  [{ [Symbol()]: 1 }, 'a symbol for a key'],
  [new (class Money {})(), 'an instance of Money'],
  [new (class Row extends Array {})(), 'an instance of Row'],
  [Object.create({ inherited: 1 }), 'an instance of another object'],
  [/a/, 'an instance of RegExp'],
  [new Array(3), 'holes'],
  [Object.assign([1], { total: 9 }), 'extra properties'],
  [circle, 'value.inner.outer is a circular reference'],
  [Array.from({ length: 100_000 }).reduce((inner) => [inner], []), 'nested more than 500 deep'],
])('refuses what would change: %#', (value, message) => {
  expect(() => encode(value)).toThrow(UnstorableValueError);
  expect(() => encode(value)).toThrow(message);
});

test("a codec's text is never mistaken for the default's", () => {
  const urls = storageCodec({ encode: String, decode: (text) => new URL(text) });
  const stored = urls.encode(new URL('redis://localhost'));
  expect(urls.decode(stored)).toEqual(new URL('redis://localhost'));
  expect(() => decode(stored)).toThrow('another codec');
});
