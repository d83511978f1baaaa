import { expect, test } from 'vitest';
import { TestLua } from '../../../test/lua/run-lua.ts';
import { describe } from './base.ts';

// Each expected text is what Redis 7.4.1 gives.
test.each([
  ['1e15, 1e14, 2^53, 0.1 + 0.2, 1/3, -1e-5, 1/0', '1e+15 1e+14 9.007199254741e+15 0.3 0.33333333333333 -1e-05 inf'],
  [
    "string.format('%d %.0f %.0f %.2f %.1e %g', 1700000000123, 0.5, 1.5, 0.125, 25, 1e-5)",
    '1700000000123 0 2 0.12 2.5e+01 1e-05',
  ],
  ["string.format('%5s|%-5s|%05d|%x|%q', 'a', 'b', -42, 255, 'a\"b')", '    a|b    |-0042|ff|"a\\"b"'],
  [
    "tonumber('0x1p4'), tonumber(' 10 '), tonumber('1e'), tonumber(''), tonumber('z', 36), tonumber('8', 8)",
    '16 10 nil nil 35 nil',
  ],
  [
    "('hello'):sub(-3), ('hello'):sub(2, -2), ('hello'):sub(4, 2), ('ab'):rep(2), ('\\233a'):upper():byte(1, -1)",
    'llo ell  abab 233 65',
  ],
  ["('a.b'):find('.', 1, true), ('k = v'):match('^(%w+)%s*=%s*()(%w+)$')", '2 k 5 v'],
  ["('f(a(b)c)d'):match('%b()'), ('THE (quick) fox'):find('%f[%a]%l+')", '(a(b)c) 6 10'],
  [
    "('abc'):gsub('', '-'), ('a b'):gsub('%w', {a = 1, b = false}), ('abab'):gsub('(a)(b)', '%2%1', 1)",
    '-a-b-c- 1 b baab 1',
  ],
  ["pcall(string.find, 'a', '[a')", "false malformed pattern (missing ']')"],
  [
    "table.concat({1, 'b', 2.5}, ','), table.maxn({[7.5] = 1}), table.remove({1, 2, 3}, 1), unpack({1, 2, 3}, 2)",
    '1,b,2.5 7.5 1 2 3',
  ],
  [
    "select('#', (function() return unpack({1}, 1, 7997) end)()), pcall(unpack, {}, 1, 8000)",
    '7997 false too many results to unpack',
  ],
  ['math.fmod(-7, 3), math.ldexp(1, -1074) > 0, 10^-5 == 1e-5, math.frexp(8)', '-1 true true 0.5 4'],
  ['math.randomseed(1), math.random(), math.random(100), math.random(5, 10)', 'nil 0.041630344484761 46 10'],
  [
    'bit.tobit(2^32 + 5), bit.rshift(-1, 28), bit.rol(1, 33), bit.tohex(bit.bswap(0x01020304)), bit.tohex(255, -4)',
    '5 15 2 04030201 00FF',
  ],
  [
    "cjson.encode({name = 'a/b', id = 1, tags = {}, list = {1, nil, cjson.null}, ok = true})",
    '{"ok":true,"name":"a\\/b","tags":{},"id":1,"list":[1,null,null]}',
  ],
  ['cjson.decode(\'"\\\\u00e9\\\\ud83d\\\\ude00"\'):byte(1, -1)', '195 169 240 159 152 128'],
  ['pcall(cjson.encode, {[20] = 1})', 'false Cannot serialise table: excessively sparse array'],
  ['pcall(cjson.decode, \'{"a":1,}\')', 'false Expected object key string but found T_OBJ_END at character 8'],
  ["pcall(cjson.decode, ('['):rep(1001))", 'false Found too many nested data structures (1001) at character 1001'],
  ['cmsgpack.pack({1, -33, 300, 1.5, {a = true}}):byte(1, -1)', '149 1 208 223 205 1 44 202 63 192 0 0 129 161 97 195'],
  [
    "cmsgpack.unpack(cmsgpack.pack(2^40, -2^40, 0.1, ('x'):rep(40)))",
    '1099511627776 -1099511627776 0.1 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  ],
  ["cmsgpack.unpack_limit('\\1\\2\\3', 2)", '2 1 2'],
  ["struct.size('!bd'), struct.pack('>hI3', -2, 258):byte(1, -1)", '16 255 254 0 1 2'],
  ["struct.unpack('<bc0sd', struct.pack('<bc0sd', 2, 'hi', 'there', 0.5))", 'hi there 0.5 18'],
])('%s', (expressions, expected) => {
  expect(new TestLua().run(`return ${expressions}`).map(describe).join(' ')).toBe(expected);
});
