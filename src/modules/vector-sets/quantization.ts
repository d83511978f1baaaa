import { Block } from '../../protocol/block.ts';
import { pooledBytes } from '../../protocol/bytes.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Space } from '../vectors/space.ts';

const { fround } = Math;
const MAX_BYTE = 127;

/** How a set stores the components of a unit vector. The bytes are those of Redis's dumps and of VEMB RAW. */
export interface Quantization {
  /** VADD's option. */
  readonly keyword: string;
  /** As VINFO reports it. */
  readonly name: string;
  readonly componentType: Space['type'];
  byteLength(dimensions: number): number;
  /** Fills zeroed bytes, and returns the range. */
  encode(unit: Float32Array, into: DataView): number;
  decode(components: Slice, index: number, range: number): number;
  /** What makes the stored components those of the unit vector. */
  scale(range: number): number;
}

/** A vector as a set holds it. */
export interface Quantized {
  readonly components: Slice;
  /** The length that it had. */
  readonly norm: number;
  /** With Q8, what a component of 127 stands for. Otherwise 0. */
  readonly range: number;
}

const FLOATS: Quantization = {
  keyword: 'noquant',
  name: 'f32',
  componentType: 'FLOAT32',
  byteLength: (dimensions) => 4 * dimensions,
  encode(unit, into) {
    for (let i = 0; i < unit.length; i++) into.setFloat32(4 * i, unit[i], true);
    return 0;
  },
  decode: ({ block, start }, index) => block.view.getFloat32(start + 4 * index, true),
  scale: () => 1,
};

export const BYTES: Quantization = {
  keyword: 'q8',
  name: 'int8',
  componentType: 'INT8',
  byteLength: (dimensions) => dimensions,
  encode(unit, into) {
    let range = 0;
    for (let i = 0; i < unit.length; i++) range = Math.max(range, Math.abs(unit[i]));
    const factor = fround(MAX_BYTE / range);
    for (let i = 0; i < unit.length; i++) {
      const scaled = fround(unit[i] * factor);
      // Halves round away from zero, since storing drops the fraction.
      into.setInt8(i, scaled + 0.5 * Math.sign(scaled));
    }
    return range;
  },
  decode: ({ block, start }, index, range) => fround(fround(block.view.getInt8(start + index) * range) / MAX_BYTE),
  scale: (range) => range / MAX_BYTE,
};

const BITS: Quantization = {
  keyword: 'bin',
  name: 'bin',
  componentType: 'BIT',
  byteLength: (dimensions) => 8 * Math.ceil(dimensions / 64),
  encode(unit, into) {
    for (let i = 0; i < unit.length; i++)
      if (unit[i] > 0) into.setUint8(i >> 3, into.getUint8(i >> 3) | (1 << (i & 7)));
    return 0;
  },
  decode: (components, index) => (components.byteAt(index >> 3) & (1 << (index & 7)) ? 1 : -1),
  scale: () => 1,
};

/** By their numbers in a dump. */
export const QUANTIZATIONS: readonly Quantization[] = [FLOATS, BYTES, BITS];

/** This overwrites `vector` with its unit vector. */
export function quantize(quantization: Quantization, vector: Float32Array): Quantized {
  let squares = 0;
  for (let i = 0; i < vector.length; i++) squares += vector[i] * vector[i];
  const length = Math.sqrt(squares) || 1;
  const norm = fround(length);
  const divisor = Number.isFinite(norm) ? norm : length;
  for (let i = 0; i < vector.length; i++) vector[i] /= divisor;
  const block = new Block(pooledBytes(quantization.byteLength(vector.length)).fill(0));
  return { components: new Slice(block), norm, range: quantization.encode(vector, block.view) };
}

/** About the vector that was quantized. Bits give only its signs. */
export function restore(
  quantization: Quantization,
  { components, norm, range }: Quantized,
  dimensions: number,
): number[] {
  const factor = quantization === BITS ? 1 : norm;
  return Array.from({ length: dimensions }, (_, i) => fround(quantization.decode(components, i, range) * factor));
}
