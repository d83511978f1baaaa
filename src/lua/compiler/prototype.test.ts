import { describe, expect, test, vi } from 'vitest';
import { generateProgram } from '../../../test/lua/program-generator.ts';
import { TestLua } from '../../../test/lua/run-lua.ts';

const VALUES: [string, string, unknown[]][] = [
  [
    'operators bind as in Lua',
    'return 2^3^2, -2^2, 1 .. 2 == "12", not 1 == 2, -7 % 3, "2" * "3"',
    [512, -4, true, false, 2, 6],
  ],
  ['and and or give an operand', 'local f = false return f or 0, 0 and "", f and 1, nil or f', [0, '', false, false]],
  ['an assignment reads before it writes', 'local t, i = {}, 1 t[i], i = "a", 2 i, t = t, i return i[1], t', ['a', 2]],
  ['only the last call of a list spreads', 'local function f() return 1, 2 end return f(), (f()), f()', [1, 1, 1, 2]],
  [
    'varargs keep trailing nils',
    'return (function(...) return select("#", ...), ... end)(nil, nil)',
    [2, undefined, undefined],
  ],
  ['a vararg function has arg', 'return (function(...) return arg.n, arg[2] end)(7, 8)', [2, 8]],
  [
    'each pass of a loop has its own locals',
    'local f = {} for i = 1, 2 do f[i] = function() i = i + 10 return i end end return f[1](), f[1](), f[2]()',
    [11, 21, 12],
  ],
  ['until sees the locals of the body', 'local n = 0 repeat local m = n n = n + 1 until m == 2 return n', [3]],
  ['a local is nil again on each pass', 'local r for i = 1, 2 do local x r = x x = i end return r', [undefined]],
  [
    'a tail call needs no stack',
    'local function f(n) if n == 0 then return "done" end return f(n - 1) end return f(40000)',
    ['done'],
  ],
  ['calls nest 16,000 deep', 'local function f(n) return n == 0 and 0 or 1 + f(n - 1) end return f(16000)', [16000]],
  [
    '__le falls back on __lt',
    'local m = {__lt = function(a, b) return a[1] < b[1] end} return setmetatable({1}, m) <= setmetatable({1}, m)',
    [true],
  ],
  [
    '__index and __call chain',
    'local o = setmetatable({}, {__index = setmetatable({}, {__index = {x = 1}}), __call = function(_, a) return a end}) return o.x, o(2)',
    [1, 2],
  ],
  [
    'a coroutine passes values both ways',
    'local c = coroutine.wrap(function(a) return coroutine.yield(a + 1) * 2 end) return c(1), c(5)',
    [2, 10],
  ],
  [
    'a coroutine yields from deep calls',
    'local function f(n) if n == 0 then return coroutine.yield(1) end return f(n - 1) + 1 end local c = coroutine.wrap(f) return c(5000), c(0)',
    [1, 5000],
  ],
  [
    'a dead coroutine says so',
    'local c = coroutine.create(function() error("x", 0) end) local _, e = coroutine.resume(c) return e, coroutine.status(c), coroutine.resume(c)',
    ['x', 'dead', false, 'cannot resume dead coroutine'],
  ],
  [
    'setfenv changes the running function',
    'local function f() setfenv(1, {x = 3}) return x end return f(), x',
    [3, undefined],
  ],
  ['every kind of line break in a long string is one LF', 'return [[\r\na\r\nb\n\rc\r\rd]]', ['a\nb\nc\n\nd']],
  ['load reads pieces', 'local p, i = {"return ", 4, 2}, 0 return load(function() i = i + 1 return p[i] end)()', [42]],
];

const ERRORS = [
  ['local t = {}\nreturn t.a.b', "user_script:2: attempt to index field 'a' (a nil value)"],
  [
    'local s = "x" return (function() return s + 1 end)()',
    "user_script:1: attempt to perform arithmetic on upvalue 's' (a string value)",
  ],
  ['missing()', "user_script:1: attempt to call global 'missing' (a nil value)"],
  ['return 1 < "2"', 'user_script:1: attempt to compare number with string'],
  ['local t = {} t[0/0] = 1', 'user_script:1: table index is NaN'],
  ['for i = 1, {} do end', "user_script:1: 'for' limit must be a number"],
  ['return ("x"):rep({})', "user_script:1: bad argument #1 to 'rep' (number expected, got table)"],
  ['local function f() error("x", 2) end\nf()', 'user_script:2: x'],
  ['local function f() return 1 + f() end f()', 'user_script:1: stack overflow'],
  ['setmetatable({}, {__index = function(t) return t.x end}).x()', 'user_script:1: C stack overflow'],
  [
    'coroutine.wrap(function() error(select(2, pcall(coroutine.yield)), 0) end)()',
    'user_script:1: attempt to yield across metamethod/C-call boundary',
  ],
];

describe.each([
  ['run directly', false],
  ['suspended at every chance', true],
])('%s', (_, restless) => {
  test.each(VALUES)('%s', (_name, source, expected) => {
    expect(new TestLua(restless).run(source)).toEqual(expected);
  });

  test.each(ERRORS)('%j fails with its position', (source, message) => {
    expect(() => new TestLua(restless).run(source)).toThrow(new Error(message));
  });
});

test('suspending a generated program at every chance does not change what it computes', () => {
  for (let seed = 0; seed < 25; seed++) {
    const program = generateProgram(seed);
    expect(new TestLua(true).run(program), `seed ${seed}`).toEqual(new TestLua().run(program));
  }
});

test('no name or string of a script appears in generated code', ({ onTestFinished }) => {
  const compile = vi.spyOn(globalThis, 'Function');
  onTestFinished(() => compile.mockRestore());
  const source = `local markA = {markB = "markC\\"\`*/"} function markA:markD(markE) return self.markB .. markE end
    markF = markA:markD([[markG]]) return markF`;
  expect(new TestLua(true).run(source)).toEqual(['markC"`*/markG']);
  expect(compile.mock.calls.filter((call) => call.at(-1) !== '')).toHaveLength(4);
  expect(compile.mock.calls.join()).not.toMatch('mark');
});
