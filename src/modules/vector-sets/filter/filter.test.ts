import { expect, test } from 'vitest';
import { HeapBudget, unmeasuredHeap } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { Slice } from '../../../protocol/slice.ts';
import { Random } from '../../../structures/random.ts';
import { compileFilter, MAX_FILTER_BYTES } from './filter.ts';
import { MAX_DEPTH, MAX_OPERANDS } from './parser.ts';

const heap = new HeapBudget(unmeasuredHeap(), () => true);
const compile = (text) => compileFilter(Slice.of(Buffer.from(text)), heap);
const ATTRIBUTES = String.raw`{ "skip": {"n": ["}", "\""]}, "n": 12, "n": 5, "text": "oak desk", "digits": "14",
  "city": "Z\u00fcrich \ud83d\ude00", "quote": "a\"b\\", "tags": ["wood", 2, true, null, [1]], "none": null,
  "on": true, "ship-days": -1.5e1, "object": {} }`;

test.each([
  '.n == 12',
  '.n -2 == 10 and 10 - 4 - 3 == 3 and 2 + 3 * 4 == 14 and -7 % 3 == -1',
  '2 ** 3 ** 2 == 512 && -2 ** 2 == 4 && 1e-2 < 1',
  '1 or 0 and 0',
  'not not .on and !.none and !(not .n > 10)',
  '.digits == 14 and .digits > "5" and .digits != "14.0" and .text == 0',
  '.none == null and .none != 0 and .n != null',
  '"wood" in .tags and "2" in .tags and 1 in .tags and null in .tags and !(3 in .tags)',
  `.n in [1, "12",] and .text in ['oak desk'] and .digits in [14] and !(.n in [])`,
  '"desk" in .text and !(1 in "1")',
  '.city == "Zürich 😀" and "\\u00fc" in .city',
  String.raw`.quote == "a\"b\\"`,
  '\t.ship-days\r\n==\n-15 ',
])('%s passes', (text) => {
  expect(compile(text)(Slice.of(ATTRIBUTES))).toBe(true);
  expect(compile(`!(${text})`)(Slice.of(ATTRIBUTES))).toBe(false);
});

test('a field that is missing, malformed or an object fails the whole filter', () => {
  for (const text of ['1 or .absent', '!.absent', '.object or 1'])
    expect(compile(text)(Slice.of(ATTRIBUTES))).toBe(false);
  for (const attributes of ['', 'n', '[1]', '{"n":}', '{"n":x}', '{"n":"a', '{"n":[1 2]}', '{"a":[,"n":1}'])
    expect(compile('.n or 1')(Slice.of(attributes))).toBe(false);
  expect(compile('1')(undefined)).toBe(false);
});

test.each([
  '',
  '.n >',
  '(1',
  '1)',
  '.n = 1',
  '1 1',
  'true',
  '"a',
  '[1 2]',
  '[[1]]',
  '.a.b',
  '1 AND 1',
  '1 andy',
  '-.n',
])('%j is a syntax error', (text) => expect(() => compile(text)).toThrow('syntax error in FILTER expression near: '));

test('a filter works up to its limits, and is refused past them', () => {
  const nested = (depth) => `${'('.repeat(depth)}1${')'.repeat(depth)}`;
  const sum = (count) => new Array(count).fill('.n').join('+');
  const list = `.n in [${Array.from({ length: 100_000 }, (_, i) => i)}]`;
  for (const text of [nested(MAX_DEPTH), sum(MAX_OPERANDS), list])
    expect(compile(text)(Slice.of(ATTRIBUTES))).toBe(true);
  for (const text of [nested(MAX_DEPTH + 1), '!'.repeat(1e5), '2**'.repeat(1e3)])
    expect(() => compile(text)).toThrow('nested');
  expect(() => compile(sum(MAX_OPERANDS + 1))).toThrow('operands');
  expect(() => compile(' '.repeat(MAX_FILTER_BYTES + 1))).toThrow('longer');
  expect(compile('.n')(Slice.of(`{"deep":${'['.repeat(1e6)}${']'.repeat(1e6)},"n":1}`))).toBe(true);
});

test('random tokens give a filter or a syntax error, and damaged attributes an answer', () => {
  const random = new Random(1);
  const tokens = String.raw`.n .tags .city . 1 -2 1e "a" ' " \ ( ) [ ] , + - ** % == < in not ! and || null é`.split(
    ' ',
  );
  const answers = { true: 0, false: 0, refused: 0 };
  for (let i = 0; i < 10_000; i++) {
    const text = Array.from({ length: 1 + random.below(5) }, () => tokens[random.below(tokens.length)]);
    const attributes = Buffer.from(ATTRIBUTES);
    attributes[random.below(attributes.length)] = '"\\[]{},: 1'.charCodeAt(random.below(10));
    expect(compile('.tags and .city and .object')(Slice.of(attributes))).toBeTypeOf('boolean');
    try {
      answers[String(compile(text.join(random.below(2) ? ' ' : ''))(Slice.of(attributes)))]++;
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      answers.refused++;
    }
  }
  expect(Math.min(...Object.values(answers))).toBeGreaterThan(100);
});
