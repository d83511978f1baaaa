import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeCommand } from '../../protocol/encode-command.ts';
import { readJsonCommands } from './json-commands.ts';

const read = (text, shape) => readJsonCommands(Buffer.from(text), shape).bytes.contents().toString();
const resp = (...commands) => Buffer.concat(commands.map(encodeCommand)).toString('latin1');

test('any commands that JSON.stringify writes are read back', () => {
  const word = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.boolean(),
  );
  const commands = fc.array(fc.array(word, { minLength: 1 }), { minLength: 1 });
  fc.assert(
    fc.property(commands, fc.constantFrom('', '\t'), (given, indent) => {
      expect(read(JSON.stringify(given, null, indent), 'many')).toBe(resp(...given.map((words) => words.map(String))));
    }),
    { seed: 1 },
  );
});

test('numbers keep their spelling, and a BOM and CRLF are skipped', () => {
  expect(read('\ufeff[\r\n"a\\\\", 1.0,-1E+2 ]\r\n', 'one')).toBe(resp(['a\\', '1.0', '-1E+2']));
});

test.each([
  ['', 'a command as a JSON array at byte 0'],
  ['[]', "a command's name at byte 1"],
  ['["GET", null]', 'null args are not supported'],
  ['["GET", {"a": 1}]', 'a string, a number or a boolean at byte 8'],
  ['[["GET"]]', 'a string, a number or a boolean at byte 1'],
  ['["GET",]', 'a string, a number or a boolean at byte 7'],
  ['["GET" "k"]', "',' or ']' at byte 7"],
  ['["GET\\', 'a closing quote at byte 6'],
  ['["\\x"]', 'a string with valid escapes at byte 1'],
  ['["PING"] x', 'the end of the body at byte 9'],
])('%j is refused', (body, message) => {
  expect(() => read(body, 'one')).toThrow(message);
});
