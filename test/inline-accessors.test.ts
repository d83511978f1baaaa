import { expect, test } from 'vitest';
import { inlineAccessors } from '../build/inline-accessors.js';

const PRELUDE = `var BITS = 2, MASK = (1 << BITS) - 1, BACK = -1, log = [];
function low(word) { return word & MASK; }
function twice(word) { return word + word; }
function at(list, word) { return list[low(word)]; }
function noted(value) { log.push(value); return value; }
function after(value) { return noted(0) + value; }
`;

function built(body: string) {
  const source = `${PRELUDE}function main() { ${body} }`;
  const code = inlineAccessors().renderChunk(source);
  const run = (program) => Function(`${program}; return [main(), log];`)();
  expect(run(code)).toEqual(run(source));
  return code.slice(code.indexOf('function main')).replace(/[() ]/g, '');
}

test('constants and accessors are written out, also inside each other', () => {
  expect(built('const list = [5, 6], i = 5; return at(list, i) - BACK;')).toContain('returnlist[i&3]--1;');
});

test.each([
  ['a local that hides a constant', 'const MASK = 1; return [MASK, low(7)];', 'low7'],
  ['a local that hides an accessor', 'const low = (word) => -word; return [low(7), at([1, 2], 5)];', 'low7'],
  ['a member or key with the name of a constant', 'const o = { MASK, BITS: 9 }; return [o.MASK, o.BITS];', 'o.BITS'],
  ['an argument that would be evaluated twice', 'return twice(noted(4));', 'twicenoted4'],
  ['an argument that would be read after a call', 'return after(log.length);', 'afterlog.length'],
  ['arguments whose effects would change places', 'return at(noted([8, 9]), noted(1));', 'atnoted'],
  ['a spread', 'return low(...[6]);', 'low...'],
])('%s is left alone', (_, body, kept) => {
  expect(built(body)).toContain(kept);
});
