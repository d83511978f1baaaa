import { expect, test } from 'vitest';
import { TestLua } from '../../../test/lua/run-lua.ts';
import { Table } from '../table.ts';
import { LuaObject, SUSPENDED } from '../values.ts';

const SPIN = 'function() while true do end end';
const DOUBLING = 'local t = {} for i = 1, 15 do t = {t, t, t, t, t, t, t, t} end';

test.each([
  ['a loop', 'while true do end'],
  ['tail calls', 'local function f() return f() end f()'],
  ['recursion without a loop', 'local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(100)'],
  ['pcall', `while true do pcall(${SPIN}) end`],
  ['an error handler', `xpcall(error, ${SPIN})`],
  ['nested coroutines', `coroutine.wrap(function() coroutine.resume(coroutine.create(${SPIN})) end)()`],
  ['a metamethod', `return setmetatable({}, {__add = ${SPIN}}) + 1`],
  ['__tostring', `tostring(setmetatable({}, {__tostring = ${SPIN}}))`],
  ['an iterator', `for _ in ${SPIN} do end`],
  ['a comparator', `table.sort({1, 2}, ${SPIN})`],
  ['a gsub callback', `string.gsub("a", ".", ${SPIN})`],
  ['a pattern match', 'string.find(("a"):rep(200), ("a*"):rep(30) .. "b")'],
  ['a plain search', 'string.find(("a"):rep(1e7), ("a"):rep(1e6) .. "b", 1, true)'],
  ['a chunk from loadstring', 'loadstring("repeat until false")()'],
  ['an endless reader', 'load(os.clock)'],
  ['shifting a huge range', 'table.insert({}, -2e9, 1)'],
  ['encoding JSON', `${DOUBLING} cjson.encode(t)`],
  ['encoding MessagePack', `${DOUBLING} cmsgpack.pack(t)`],
])('a script stuck in %s keeps pausing, and can be abandoned', (_, source) => {
  const lua = new TestLua();
  expect(lua.start(source)).toBe(SUSPENDED);
  for (let i = 0; i < 10; i++) expect(lua.state.proceed()).toBe(SUSPENDED);
  lua.state.abandon();
  expect(lua.run('return coroutine.running(), pcall(type, 1)')).toEqual([undefined, true, 'number']);
});

test.each([
  ['calls with many locals', `local function f() local ${'a,'.repeat(190)}b return 1 + f(${'1,'.repeat(50)}1) end f()`],
  ['ever more arguments', `local function f(...) return f(${'1,'.repeat(200)}...) end f()`],
  ['pcall', 'local function f() assert(pcall(f)) end f()'],
  ['coroutines', 'local function f() coroutine.wrap(f)() end f()'],
  [
    'deep calls in nested coroutines',
    'local function f(n) if n == 0 then coroutine.wrap(f)(500) else f(n - 1) end end f(0)',
  ],
  ['gsub', 'local function f() string.gsub("a", ".", f) end f()'],
  ['sort', 'local function f() table.sort({1, 2}, f) end f()'],
  ['a nested MessagePack value', 'cmsgpack.unpack(("\\145"):rep(1e6))'],
])('runaway recursion through %s is a Lua error', (_, source) => {
  const [ok, message] = new TestLua().run(`return pcall(function() ${source} end)`);
  expect([ok, String(message).slice(-80)]).toEqual([false, expect.stringContaining('stack overflow')]);
});

test('a string too long to exist ends the script, even under pcall', () => {
  expect(() => new TestLua().run('pcall(string.rep, "abc", 2^30)')).toThrow('not enough memory');
});

test("JavaScript's property names mean nothing to a script", () => {
  const source = `for _, name in ipairs{'constructor', '__proto__', 'prototype', 'toString', 'length', 'array', 'run'} do
      assert(({})[name] == nil and ('')[name] == nil and _G[name] == nil)
      assert(not pcall(function() return type[name] end))
      assert(cjson.decode('{"' .. name .. '": 1}')[name] == 1)
    end
    local this, state, runtime, arguments = 1, 2, 3, 4
    return this + state + runtime + arguments, process, globalThis, require, io, debug, os.execute`;
  expect(new TestLua().run(source)).toEqual([10, ...Array(6).fill(undefined)]);
});

test('whatever a library function returns for odd arguments is a Lua value', () => {
  const [results] = new TestLua().run(`
    local function odd() return ipairs{-1, 0/0, 'constructor', '', {}, type, cjson.null, true} end
    local results = {}
    local function keep(...) for i = 1, select('#', ...) do results[#results + 1] = select(i, ...) end end
    for _, library in ipairs{_G, string, table, math, coroutine, bit, cjson.new(), cmsgpack, struct} do
      for name, f in pairs(library) do
        if type(f) == 'function' and name ~= 'load' then -- which would read for ever from type
          keep(pcall(f))
          for _, a in odd() do for _, b in odd() do keep(pcall(f, a, b)) keep(pcall(f, a, b, a)) end end
        end
      end
    end
    return results`);
  const values = results instanceof Table ? results.array : [];
  expect(values.length).toBeGreaterThan(10_000);
  const isLuaValue = (value: unknown) =>
    value instanceof LuaObject || /^(undefined|boolean|number|string)$/.test(typeof value);
  expect(values.filter((value) => !isLuaValue(value))).toEqual([]);
});

test.each([
  'x = 1',
  'string.rep = 1',
  'rawset(_G, 1, 1)',
  'table.insert(math, 1)',
  'setmetatable(cjson, {})',
  'getmetatable("").x = 1',
])('frozen globals refuse %s', (source) => {
  const lua = new TestLua();
  lua.state.globals.freeze();
  expect(() => lua.run(source)).toThrow('Attempt to modify a readonly table');
});

test('two states share nothing', () => {
  new TestLua().run('x = 1 cjson.encode_number_precision(2) math.randomseed(5)');
  expect(new TestLua().run('return x, cjson.encode(1.234), math.random(1000)')).toEqual([undefined, '1.234', 397]);
});
