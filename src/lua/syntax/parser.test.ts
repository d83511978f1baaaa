import { expect, test } from 'vitest';
import { generateProgram } from '../../../test/lua/program-generator.ts';
import { TestLua } from '../../../test/lua/run-lua.ts';
import { Random } from '../../structures/random.ts';
import { LuaError } from '../errors.ts';
import { Lexer, MAX_TOKENS } from './lexer.ts';
import { parse } from './parser.ts';

function complaint(source: string, name = '=s'): unknown {
  try {
    parse(new Lexer(source, name, { usedBytes: 0, hasRoom: () => true }));
  } catch (thrown) {
    return thrown instanceof LuaError ? thrown.value : thrown;
  }
}

const names = (count: number) => Array.from({ length: count }, (_, i) => `v${i}`).join(',');

test.each([
  ['return 1 +', "s:1: unexpected symbol near '<eof>'"],
  ['goto x', "s:1: '=' expected near 'x'"],
  ['f() = 1', "s:1: unexpected symbol near '='"],
  ['(a) = 1', "s:1: syntax error near '='"],
  ['if x then\r\n\n\r', "s:3: 'end' expected (to close 'if' at line 1) near '<eof>'"],
  ['return 1 x', "s:1: '<eof>' expected near 'x'"],
  ['break', "s:1: no loop to break near '<eof>'"],
  ['for x do end', "s:1: '=' or 'in' expected near 'do'"],
  ['f\n(1)', "s:2: ambiguous syntax (function call x new statement) near '('"],
  ['function f() return ... end', "s:1: cannot use '...' outside a vararg function near '...'"],
  ['x = 3x', "s:1: malformed number near '3x'"],
  ['x = "a\nb"', `s:1: unfinished string near '"a'`],
  ["x = 'a\\300'", "s:1: escape sequence too large near ''a'"],
  ['x = [==[ ]]\n', "s:2: unfinished long string near '<eof>'"],
  ['x = [[ [[ ]]', "s:1: nesting of [[...]] is deprecated near '['"],
  ['x = [=', "s:1: invalid long string delimiter near '[='"],
  ['\x1bLuaQ', "s:1: unexpected symbol near 'char(27)'"],
])('%j is refused as PUC Lua refuses it', (source, message) => {
  expect(complaint(source)).toBe(message);
});

test('a chunk is named after its first line unless it is given a name', () => {
  expect(complaint('?', 'one\ntwo')).toBe(`[string "one..."]:1: unexpected symbol near '?'`);
  expect(complaint('?', '@file')).toBe("file:1: unexpected symbol near '?'");
});

test('a chunk past a limit is refused', () => {
  expect(complaint(`local ${names(200)}`)).toBeUndefined();
  expect(complaint(`local ${names(201)}`)).toBe('s:1: main function has more than 200 local variables');
  expect(complaint(`local ${names(61)} function f() return ${names(61)} end`)).toMatch('more than 60 upvalues');
  expect(complaint(`f(${names(300)})`)).toMatch('function or expression too complex');
  expect(complaint(`x={${'1,'.repeat(MAX_TOKENS / 2)}}`)).toMatch(`more than ${MAX_TOKENS} tokens`);
  for (const opening of ['(', '{', '- ', 'x..', 'x^', 'function() return ', 'x[']) {
    expect(complaint(`return ${opening.repeat(100_000)}`)).toBe('s:1: chunk has too many syntax levels');
  }
  expect(complaint('do '.repeat(100_000))).toBe('s:1: chunk has too many syntax levels');
});

test('long chains that PUC Lua reads without nesting compile and run', () => {
  const lua = new TestLua();
  expect(lua.run(`local x = 1 return 0${'+x'.repeat(10_000)}`)).toEqual([10_000]);
  expect(lua.run(`local t = {v=7} t.t = t return t${'.t'.repeat(10_000)}.v`)).toEqual([7]);
  expect(lua.run(`local x return ${'x or '.repeat(10_000)}5`)).toEqual([5]);
  expect(lua.run(`return ${'nil or '.repeat(10_000)}5`)).toEqual([5]);
  expect(lua.run(`local x if x then ${'elseif x then '.repeat(5_000)} else return 1 end`)).toEqual([1]);
  expect(lua.run(`return ${'{'.repeat(190)}${'}'.repeat(190)} and 1`)).toEqual([1]);
});

test('a damaged program is either refused with a position or compiles', () => {
  const random = new Random(1);
  const lua = new TestLua();
  const outcomes = { refused: 0, compiled: 0 };
  for (let round = 0; round < 600; round++) {
    const words = generateProgram(round % 20).split(/\b/);
    const at = random.below(words.length);
    const insertions = [[], [words[random.below(words.length)]], [String.fromCharCode(random.below(256))]];
    words.splice(at, random.below(3), ...insertions[random.below(3)]);
    lua.state.globals.set('source', words.join(''));
    const [, message] = lua.run('return loadstring(source, "=s")');
    if (message !== undefined) expect(message).toMatch(/^s:\d+: /);
    outcomes[message === undefined ? 'compiled' : 'refused']++;
  }
  expect(Math.min(outcomes.refused, outcomes.compiled)).toBeGreaterThan(50);
});
