import { Random } from '../../src/structures/random.ts';

// Generated programs keep clear of what differs between builds of Redis: the sign of NaN and of a zero constant,
// casts of numbers out of range, fused multiplication, and addresses.

/** Defines `log`, which adds a description of its arguments to the trace that a program returns. */
const PRELUDE = `local trace = {}
local function show(v, depth)
  if type(v) == 'string' then return '"' .. v:gsub('0x%x+', '0x'):gsub('%-nan', 'nan'):gsub('%-0', '0') .. '"' end
  if type(v) == 'number' then return v ~= v and 'nan' or v == 0 and '0' or tostring(v) end
  if type(v) ~= 'table' then return type(v) == 'boolean' and tostring(v) or type(v) end
  if depth > 2 then return '...' end
  local parts = {}
  for k, item in next, v do parts[#parts + 1] = show(k, depth + 1) .. '=' .. show(item, depth + 1) end
  return '{' .. #v .. '|' .. table.concat(parts, ',') .. '}'
end
local function log(...)
  for i = 1, select('#', ...) do trace[#trace + 1] = show((select(i, ...)), 0) end
  trace[#trace + 1] = '\\n'
  return ...
end
local meta = {}
for _, event in ipairs{'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat', 'lt', 'eq', 'call', 'newindex'} do
  meta['__' .. event] = function(a, b) log(event, b) return #event % 3 > 0 and #event end
end
meta.__index = function(_, k) return k end
local function many(n) return unpack({1, 'b', false, 4}, 1, n) end
local a, b, s, t, o = 3, 4, 'hello world', {1, 2, 3, x = 4}, setmetatable({}, meta)
`;

const NUMBERS = ['0', '1', '2', '3', '4', '5', '7', '10', '17', '255', '(-1)', '(-3)', '0.5', '2.5', '1e3', '0x10'];
const STRINGS = ["''", "'a'", "'x'", "'10'", "' 0x1f '", "'hello world'", "'a\\0b'", "'\\200\\n'", '[[k=v, (a(b)c)]]'];
const FLOATS = [
  '0.125',
  '2.5',
  '1234.5',
  '1e15',
  '1e-5',
  '1/3',
  '-7.75',
  '123456789.125',
  '1e100',
  '12.345',
  '25',
  '2^53',
];
const OPERATORS = ['+', '-', '*', '/', '..', '==', '~=', '<', '<=', '>', '>=', 'and', 'or', 'and', 'or'];
const PATTERN_PARTS = [
  ...['.', '%a', '%d', '%s', '%w', '%p', '%W', 'l', 'o', 'a', '[a-l]', '[^%s]', '[]=]', '(', ')', '()', '(%w+)', '(.)'],
  ...['*', '+', '-', '?', '^', '$', '%b()', '%f[%w]', '%1', '%', '[', '%('],
];
const JSON_PARTS = [
  '[',
  ']',
  '{',
  '}',
  ',',
  ':',
  '"a"',
  '"a":',
  '1',
  '-2.5e1',
  'true',
  'null',
  ' ',
  '"\\\\u00e9\\\\n"',
  '"',
  '0x1',
];
const STRUCT_PARTS = ['<', '>', '!', '!2', 'b', 'B', 'h', 'H', 'i', 'I3', 'l', 'f', 'd', 'x', 'c2', 'c0', 's', ' '];
const FUNCTIONS = [
  ...['type', 'tonumber', 'tostring', 'select', 'unpack', 'rawget', 'rawequal', 'next', 'assert', 'error', 'pcall'],
  ...['byte', 'char', 'len', 'lower', 'upper', 'reverse', 'sub', 'find'].map((name) => `string.${name}`),
  ...['concat', 'getn', 'maxn', 'remove'].map((name) => `table.${name}`),
  ...['abs', 'ceil', 'floor', 'fmod', 'frexp', 'max', 'min', 'modf', 'sqrt'].map((name) => `math.${name}`),
  ...['band', 'bor', 'bxor', 'bnot', 'lshift', 'rshift', 'arshift', 'rol', 'ror', 'bswap', 'tohex'].map(
    (n) => `bit.${n}`,
  ),
];

/** A Lua program that ends, and returns a trace of all it computed and of every error message it met. */
export function generateProgram(seed: number): string {
  const generator = new Generator(seed);
  const attempts = generator.some(
    12,
    12,
    () => `log(pcall(function(...)\n${generator.block(2)}\nend, 1, nil, 'z'))`,
    '\n',
  );
  return `${PRELUDE}${attempts}\nlog(a, b, s, t)\nreturn table.concat(trace, ' ')`;
}

class Generator {
  readonly #random: Random;
  #names = ['a', 'b', 'a', 'b', 's', 't', 'o'];

  constructor(seed: number) {
    this.#random = new Random(seed);
  }

  below(bound: number): number {
    return this.#random.below(bound);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  some(min: number, max: number, make: () => string, separator = ', '): string {
    return Array.from({ length: min + this.below(max - min + 1) }, make).join(separator);
  }

  block(depth: number, ...declared: string[]): string {
    const outer = this.#names;
    this.#names = [...outer, ...declared];
    const text = this.some(1, 3, () => `${this.statement(depth)};`, '\n');
    this.#names = outer;
    return text;
  }

  statement(depth: number): string {
    const e = () => this.expression(2);
    const list = () => this.some(1, 3, e);
    const name = `v${this.below(100)}`;
    const inner = (...declared: string[]) => this.block(depth - 1, ...declared);
    const simple = [
      () => `log(${list()})`,
      () => `log(pcall(${this.libraryCall()}))`,
      () => `log(pcall(${this.libraryCall()}))`,
      () => `${this.some(1, 3, () => this.target())} = ${list()}`,
      () => this.tableWork(),
      () => {
        const text = `local ${name}, ${name}b = ${list()}`;
        this.#names.push(name, `${name}b`);
        return text;
      },
    ];
    const nested = [
      () => `if ${e()} then ${inner()} elseif ${e()} then ${inner()} else ${inner()} end`,
      () => `for ${name} = ${this.pick(['1, 3', '3, 1, -1', "'1', 2, 0.5", '1, t', '2, 1'])} do ${inner(name)} end`,
      () => `for k, ${name} in ${this.pick(['pairs', 'ipairs', 'next,'])}(${this.table(1)}) do ${inner(name)} end`,
      () => `do local n = 0 while n < 3 do n = n + 1; ${inner()} if ${e()} then break end end end`,
      () => `do local n = 0 repeat n = n + 1; local done = n > 1; ${inner()} until done or ${e()} end`,
      () => `local function f(${name}, ...) ${inner(name)} return ${list()} end log(f(${list()}))`,
      () =>
        `do local fs = {} for i = 1, 2 do fs[i] = function(...) i = i + 1; ${inner()} return i end end log(fs[1](), fs[1](), fs[2]()) end`,
      () =>
        `for ${name} in coroutine.wrap(function(...) ${inner()} coroutine.yield(${list()}) ${inner()} end) do ${inner(name)} end`,
      () => `log(xpcall(function(...) ${inner()} error(${e()}, ${this.below(4)}) end, log))`,
    ];
    return this.pick(depth > 0 && this.below(2) ? nested : simple)();
  }

  target(): string {
    return this.below(3)
      ? this.pick(this.#names.filter((n) => n !== 't' && n !== 'o'))
      : `${this.pick(['t', 't', 'o'])}[ ${this.key()} ]`;
  }

  key(): string {
    return this.below(2) ? String(1 + this.below(9)) : this.pick([...STRINGS, ...NUMBERS, 'true']);
  }

  table(depth: number): string {
    const value = () => (this.below(6) ? this.expression(depth - 1) : 'nil');
    const entry = () => (this.below(3) ? value() : `[ ${this.key()} ] = ${value()}`);
    return `{${this.some(0, this.below(10) ? 5 : 20, entry)}}`;
  }

  expression(depth: number): string {
    const e = () => this.expression(depth - 1);
    if (depth <= 0 || this.below(4) === 0) {
      return this.pick(
        this.pick([NUMBERS, NUMBERS, STRINGS, this.#names, this.#names, ['nil', 'true', 'false', '...']]),
      );
    }
    return this.pick([
      () => `${e()} ${this.pick(OPERATORS)} ${e()}`,
      () => `(${e()} ${this.pick(OPERATORS)} ${e()})`,
      () => `(${this.pick([...NUMBERS, 'o'])} ${this.pick(['%', '^'])} ${this.pick(['2', '4', 'o'])})`,
      () => `${this.pick(['not ', '- ', '#'])}${e()}`,
      () => `${this.pick(['t', 'o', 's'])}[ ${this.key()} ]`,
      () => `${this.pick(FUNCTIONS)}(${this.some(0, 3, () => this.expression(0))})`,
      () => `${this.pick(['log', 'o', 's:sub', 'o:x', 't.x'])}(${this.some(0, 2, e)})`,
      () => `many(${this.below(5)})`,
      () => this.table(depth),
    ])();
  }

  tableWork(): string {
    const operation = () =>
      this.pick([
        `u[${1 + this.below(20)}] = ${this.pick(['1', '2', 'nil'])}`,
        `u[ ${this.key()} ] = ${this.pick(['1', 'nil'])}`,
        `u.k${this.below(12)} = ${this.pick(['1', '1', 'nil'])}`,
        `u[#u + 1] = ${this.below(9)}`,
        `table.insert(u, ${this.below(8)}, 5)`,
        `table.remove(u, ${this.pick(['nil', '1', '2'])})`,
      ]);
    return `do local u = ${this.table(0)} ${this.some(1, 30, operation, ' ')} log(u) end`;
  }

  /** A function and its arguments. */
  libraryCall(): string {
    const text = (parts: string[], max: number) => `'${this.some(0, max, () => this.pick(parts), '')}'`;
    const subject = () => this.pick([...STRINGS, 's', "'hello (a) 12 ll'"]);
    const pattern = () => text(PATTERN_PARTS, 4);
    const flags = () =>
      `${this.pick(['', '-', '+', '0', '#', ' ', '+0'])}${this.pick(['', '8', '20'])}${this.pick(['', '.0', '.2', '.17'])}`;
    return this.pick([
      () =>
        `string.${this.pick(['find', 'match'])}, ${subject()}, ${pattern()}, ${this.pick(['nil', '2', '-3', '50'])}`,
      () =>
        `string.gsub, ${subject()}, ${pattern()}, ${this.pick(["'<%0>'", "'%1%%'", "'%2'", 'log', 'o', 't', '7, 2'])}`,
      () => `function() for x, y in (${subject()}):gmatch(${pattern()}) do log(x, y) end end`,
      () => `string.format, '%${flags()}${this.pick([...'eEfgG'])} %s', ${this.pick(FLOATS)}, ${this.pick(FLOATS)}`,
      () =>
        `string.format, '%${flags()}${this.pick([...'diouxXc'])}|%-5.3s|%q', ${this.below(300)}, ${subject()}, ${subject()}`,
      () => `cjson.decode, ${text(JSON_PARTS, 7)}`,
      () => `function(v) return cjson.decode(log(cjson.encode(v))) end, ${this.table(2)}`,
      () =>
        `function(v) return cmsgpack.unpack(log(cmsgpack.pack(v, ${this.pick(FLOATS)}, -3^${this.below(30)}))) end, ${this.table(1)}`,
      () => `cmsgpack.unpack, string.char(${this.some(1, 6, () => String(this.pick([1, 2, 128 + this.below(100)])))})`,
      () =>
        `function(f) return struct.unpack(f, (log(struct.pack(f, 2, 300, '-12', 70000, 5)))) end, ${text(STRUCT_PARTS, 5)}`,
      () =>
        `function(u) table.sort(u, function(x, y) return x % 8 ${this.pick(['<', '>', '<='])} y % 8 end) return u end, {${this.some(0, 25, () => String(this.below(64)))}}`,
      () =>
        `function() math.randomseed(${this.below(1e6)}) return math.random(), math.random(10), math.random(-5, 500) end`,
    ])();
  }
}
