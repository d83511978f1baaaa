import { expect, test } from 'vitest';
import { load } from '../../test/support/snapshots.ts';
import { testServer } from '../../test/support/test-server.ts';

const ELEMENT = 'x'.repeat(2 ** 14 - 1 - 5);

function word(value: number, write: 'writeUInt32LE' | 'writeUInt32BE'): string {
  const bytes = Buffer.alloc(4);
  bytes[write](value);
  return bytes.toString('latin1');
}

/** A dump with a list of one listpack, in which the element comes twice with this trailer, around the number 7. */
function dumpWith(trailer: string): Buffer {
  const element = `\xf0${word(ELEMENT.length, 'writeUInt32LE')}${ELEMENT}${trailer}`;
  const rest = `\x03\0${element}\x07\x01${element}\xff`;
  const listpack = word(4 + rest.length, 'writeUInt32LE') + rest;
  const list = `\x12\x01l\x01\x02\x80${word(listpack.length, 'writeUInt32BE')}${listpack}`;
  return Buffer.from(`REDIS0014${list}\xff${'\0'.repeat(8)}`, 'latin1');
}

test.each([
  ['usual', '\0\xff\xff'],
  ['narrow', '\x7f\xff'],
])('a listpack with %s trailers loads, and can be walked backwards', (_form, trailer) => {
  const { run, engine } = testServer({ replays: false });
  load(engine, dumpWith(trailer));
  expect(run('RPOP l 3')).toEqual([ELEMENT, '7', ELEMENT]);
});

test('any other trailer is refused', () => {
  expect(() => load(testServer({ replays: false }).engine, dumpWith('\x7f\xfe'))).toThrow('corrupt listpack');
});
