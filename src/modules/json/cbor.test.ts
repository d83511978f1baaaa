import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';
import { RdbError } from '../../codec/rdb-error.ts';
import { Slice } from '../../protocol/slice.ts';
import { Random } from '../../structures/random.ts';
import { CborReader } from './cbor.ts';
import { JsonType } from './type.ts';

function reader() {
  const { engine, run } = testServer();
  run('JSON.GET k');
  return (bytes: Uint8Array): string => {
    const [json, again] = [0, 1].map(() => engine.keyspace.databases[0].draft(JsonType));
    try {
      json.fill((builder) => new CborReader(Slice.of(bytes), builder).read());
      const text = json.textOf(json.root).copy();
      again.parse(text);
      return text.toString();
    } finally {
      engine.keyspace.gate.openValues.clear();
    }
  };
}

const SAMPLES = [
  ['a3616101616283f4f5f6616118ff', '{"a":255,"b":[false,true,null]}'],
  ['83201bffffffffffffffff3b7fffffffffffffff', '[-1,18446744073709551615,-9223372036854775808]'],
  ['83f93e00fa47c35040fb3fb999999999999a', '[1.5,100000.5,0.1]'],
  ['82d84d44ffff0001d8404201ff', '[[-1,256],[1,255]]'],
  ['82d85444003800c0da0001000042c03f', '[[0.5,-2.0],[1.5]]'],
];

test.each(SAMPLES)('%s is %s', (hex, text) => {
  expect(reader()(Buffer.from(hex, 'hex'))).toBe(text);
});

test.each(['', '0101', 'f97c00', '61ff', 'a10101', '9bffffffffffffffff', 'd84d41ff', `${'81'.repeat(128)}01`])(
  '%s is refused',
  (hex) => expect(() => reader()(Buffer.from(hex, 'hex'))).toThrow(RdbError),
);

test('damaged CBOR is refused, or gives a document whose text can be parsed', () => {
  const read = reader();
  const random = new Random(2, 7, 1);
  for (let round = 0; round < 3000; round++) {
    const bytes = Buffer.from(SAMPLES[round % SAMPLES.length][0], 'hex');
    bytes[random.below(bytes.length)] = random.below(256);
    try {
      read(bytes);
    } catch (error) {
      expect(error, bytes.toString('hex')).toBeInstanceOf(RdbError);
    }
  }
});
