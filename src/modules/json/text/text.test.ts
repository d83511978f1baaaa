import { expect, test } from 'vitest';
import { testServer } from '../../../../test/support/test-server.ts';
import { Random } from '../../../structures/random.ts';

const utf8 = (text: string) => Buffer.from(text).toString('latin1');
const fromUtf8 = (bytes: string) => new TextDecoder('utf8', { fatal: true }).decode(Buffer.from(bytes, 'latin1'));

test.each([
  ['1e2', '100.0'],
  ['1.500', '1.5'],
  ['-0', '-0.0'],
  ['0.00001', '0.00001'],
  ['0.000001', '1e-6'],
  ['1e16', '1e16'],
  ['0.1000000000000000055', '0.1'],
  ['9007199254740993', '9007199254740993'],
  ['18446744073709551615', '18446744073709551615'],
  ['-9223372036854775809', '-9.223372036854776e18'],
  ['"\\u0041\\/\\u0001\\ud83d\\ude80"', utf8('"A/\\u0001🚀"')],
  [' { "__proto__" : 1 ,\r\n"a":2, "\\u0061":[ ] } ', '{"__proto__":1,"a":[]}'],
])('%s prints as %s', (text, printed) => {
  const { run } = testServer();
  expect([run('JSON.SET', 'k', '$', text), run('JSON.GET k')]).toEqual(['OK', printed]);
});

test('a syntax error names its place', () => {
  expect(testServer().run('JSON.SET', 'k', '$', '[1,\n 2 3]').message).toBe('expected `,` or `]` at line 2 column 4');
});

test('damaged texts are accepted, and read, as JSON.parse does', () => {
  const { run } = testServer();
  const random = new Random(7, 8, 9);
  const sample = utf8(
    `{"a":[1,-2.50,3e2,true,false,null,{}],"é\\n":"x\\u00e9\\\\ ${'long'.repeat(31)}","b":{"a":0.01}}`,
  );
  const alphabet = '{}[]",:\\ \n019-+.eEtfnu\x00\xc3\xff';
  let accepted = 0;
  for (let round = 0; round < 3000; round++) {
    let text = sample;
    for (let edits = 1 + random.below(2); edits > 0; edits--) {
      const at = random.below(text.length);
      text = text.slice(0, at) + (alphabet[random.below(alphabet.length + 5)] ?? '') + text.slice(at + random.below(2));
    }
    let expected: unknown;
    try {
      expected = JSON.parse(fromUtf8(text));
    } catch {
      expect(run('JSON.SET', 'k', '$', text), text).toBeInstanceOf(Error);
      continue;
    }
    accepted++;
    expect(run('JSON.SET', 'k', '$', text), text).toBe('OK');
    expect(JSON.parse(fromUtf8(run('JSON.GET k')))).toEqual(expected);
  }
  expect(accepted).toBeGreaterThan(500);
});
