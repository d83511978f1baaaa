// Just enough of WebAssembly's binary format to write SIMD kernels as nested calls, in the manner of its
// text format. The compiler checks the operands' types, and the source needs no build step.

/** Instructions that leave one value of a type on the stack, or none. */
export type Code<Type> = readonly number[] & { readonly leaves?: Type };
export type I32 = Code<'i32'>;
export type F64 = Code<'f64'>;
export type V128 = Code<'v128'>;
export type Statement = Code<'nothing'>;

const VALUE_TYPES = { i32: 0x7f, v128: 0x7b } as const;
const MAGIC_AND_VERSION = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const Section = { types: 1, imports: 2, functions: 3, exports: 7, code: 10 } as const;
const Kind = { function: 0, memory: 2 } as const;
const ANY_SIZE = [0, 0];
const SIMD_PREFIX = 0xfd;
const END = 0x0b;
const NO_RESULT = 0x40;
const BYTE_ALIGNED = 0;

/** LEB128. The signed form of a number is also a valid unsigned one, if it is not negative. */
function leb(value: number): number[] {
  const low = value & 0x7f;
  return value >> 6 === 0 || value >> 6 === -1 ? [low] : [low | 0x80, ...leb(value >> 7)];
}

const list = (items: readonly (readonly number[])[]): number[] => [...leb(items.length), ...items.flat()];
const sized = (bytes: readonly number[]): number[] => [...leb(bytes.length), ...bytes];
const name = (text: string): number[] => sized([...text].map((letter) => letter.charCodeAt(0)));
const simd = (opcode: number): number[] => [SIMD_PREFIX, ...leb(opcode)];

export const i32 = {
  const: (value: number): I32 => [0x41, ...leb(value)],
  load: (address: I32): I32 => [...address, 0x28, BYTE_ALIGNED, 0],
  add: (a: I32, b: I32): I32 => [...a, ...b, 0x6a],
  sub: (a: I32, b: I32): I32 => [...a, ...b, 0x6b],
  below: (a: I32, b: I32): I32 => [...a, ...b, 0x49],
  atMost: (a: I32, b: I32): I32 => [...a, ...b, 0x4d],
};

export const f64 = {
  add: (a: F64, b: F64): F64 => [...a, ...b, 0xa0],
  store: (address: I32, value: F64): Statement => [...address, ...value, 0x39, BYTE_ALIGNED, 0],
};

export type Load = (address: I32, offset: number) => V128;
export type Unary = (a: V128) => V128;
export type Binary = (a: V128, b: V128) => V128;

function load(opcode: number): Load {
  return (address, offset) => [...address, ...simd(opcode), BYTE_ALIGNED, ...leb(offset)];
}

function unary(opcode: number): Unary {
  return (a) => [...a, ...simd(opcode)];
}

function binary(opcode: number): Binary {
  return (a, b) => [...a, ...b, ...simd(opcode)];
}

export const v128 = {
  load: load(0x00),
  load8x8Signed: load(0x01),
  load8x8Unsigned: load(0x02),
  load16x4Signed: load(0x03),
  load16x4Unsigned: load(0x04),
  store: (address: I32, offset: number, value: V128): Statement => [
    ...address,
    ...value,
    ...simd(0x0b),
    BYTE_ALIGNED,
    ...leb(offset),
  ],
  not: unary(0x4d),
  and: binary(0x4e),
  andNot: binary(0x4f),
  or: binary(0x50),
  xor: binary(0x51),
};

export const i8x16 = { popcnt: unary(0x62) };

export const i16x8 = {
  sub: binary(0x91),
  addPairsUnsigned: unary(0x7d),
  mulLowSigned: binary(0x9c),
  mulHighSigned: binary(0x9d),
};

export const i32x4 = {
  splat: (value: number): V128 => [...i32.const(value), ...simd(0x11)],
  /** Picks four of the operands' eight lanes. */
  shuffle: (a: V128, b: V128, lanes: readonly number[]): V128 => [
    ...a,
    ...b,
    ...simd(0x0d),
    ...lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte)),
  ],
  add: binary(0xae),
  shl: (a: V128, bits: number): V128 => [...a, ...i32.const(bits), ...simd(0xab)],
  addPairsSigned: unary(0x7e),
  dot: binary(0xba),
  laneAsF64: (a: V128, lane: number): F64 => [...a, ...simd(0x1b), lane, 0xb7],
};

export const i64x2 = {
  add: binary(0xce),
  mul: binary(0xd5),
  shrUnsigned: (a: V128, bits: number): V128 => [...a, ...i32.const(bits), ...simd(0xcd)],
  mulLowUnsigned: binary(0xde),
  mulHighUnsigned: binary(0xdf),
};

export const f32x4 = {
  add: binary(0xe4),
  sub: binary(0xe5),
  mul: binary(0xe6),
  laneAsF64: (a: V128, lane: number): F64 => [...a, ...simd(0x1f), lane, 0xbb],
};

export const f64x2 = {
  add: binary(0xf0),
  sub: binary(0xf1),
  mul: binary(0xf2),
  laneAsF64: (a: V128, lane: number): F64 => [...a, ...simd(0x21), lane],
};

/** A parameter or a local variable, by its number in the function. */
export interface Variable<Type> {
  readonly get: Code<Type>;
  set(value: Code<Type>): Statement;
  /** Sets it, and leaves the value on the stack. */
  tee(value: Code<Type>): Code<Type>;
}

export function variable<Type>(index: number): Variable<Type> {
  return { get: [0x20, index], set: (value) => [...value, 0x21, index], tee: (value) => [...value, 0x22, index] };
}

export function whileTrue(condition: I32, ...body: Statement[]): Statement {
  const [loop, when, branch] = [0x03, 0x04, 0x0c];
  return [loop, NO_RESULT, ...condition, when, NO_RESULT, ...body.flat(), branch, 1, END, END];
}

export interface Signature {
  /** All are i32. The functions return nothing. */
  readonly parameterCount: number;
  /** They are numbered after the parameters. */
  readonly locals: readonly (keyof typeof VALUE_TYPES)[];
}

/** A module that exports functions of one signature by name, and imports its memory as `host.memory`. */
export function assemble(functions: Record<string, Statement>, signature: Signature): Uint8Array {
  const section = (id: number, items: readonly (readonly number[])[]): number[] => [id, ...sized(list(items))];
  const locals = list(signature.locals.map((type) => [1, VALUE_TYPES[type]]));
  const names = Object.keys(functions);
  const type = [0x60, ...sized(new Array(signature.parameterCount).fill(VALUE_TYPES.i32)), 0];
  const typeIndexes = names.map(() => [0]);
  const exported = names.map((text, index) => [...name(text), Kind.function, ...leb(index)]);
  const bodies = names.map((text) => sized([...locals, ...functions[text], END]));
  return Uint8Array.from([
    ...MAGIC_AND_VERSION,
    ...section(Section.types, [type]),
    ...section(Section.imports, [[...name('host'), ...name('memory'), Kind.memory, ...ANY_SIZE]]),
    ...section(Section.functions, typeIndexes),
    ...section(Section.exports, exported),
    ...section(Section.code, bodies),
  ]);
}
