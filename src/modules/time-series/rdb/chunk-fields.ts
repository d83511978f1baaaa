import { bytesAt } from '#runtime/bytes';
import type { ModuleInput, ModuleOutput } from '../../../codec/module-fields.ts';
import { INT64_MAX, type Int64 } from '../../../protocol/integer.ts';
import { Slice } from '../../../protocol/slice.ts';
import { MAX_CHUNK_BYTES, MIN_CHUNK_BYTES } from '../options.ts';
import { bytesFor, type ChunkImage, decodePlain, PLAIN_SAMPLE_BITS } from '../storage/chunk.ts';
import { decode, FIRST_WINDOW, leadingZerosOf, trailingZerosOf } from '../storage/gorilla.ts';
import { Samples } from '../storage/samples.ts';

// compressed:    size, samples, bits, first value, first time, last time, last distance, last value,
//                the window's leading and trailing zeros, data
// uncompressed:  first time, samples, size, data
//
// All but the data are integers, a value being the bits of its double.

/** Writes out of order let a chunk outgrow its size a little. */
const MAX_LOADED_BYTES = 2 * MAX_CHUNK_BYTES;
const MIN_SAMPLE_BITS = 2;

/** Redis expects one chunk even in a series without samples. */
export function emptyChunk(): ChunkImage {
  const ends = { firstTime: 0, firstValue: 0, lastTime: 0, lastValue: 0, lastDistance: 0 };
  return { count: 0, bitCount: 0, window: FIRST_WINDOW, data: new Int32Array(0), ...ends };
}

export function saveChunk(out: ModuleOutput, chunk: ChunkImage, isCompressed: boolean): void {
  const size = Math.max(bytesFor(chunk.bitCount), MIN_CHUNK_BYTES);
  const fields = isCompressed
    ? [
        ...[size, chunk.count, chunk.bitCount, bitsOf(chunk.firstValue), chunk.firstTime, chunk.lastTime],
        ...[chunk.lastDistance, bitsOf(chunk.lastValue), leadingZerosOf(chunk.window), trailingZerosOf(chunk.window)],
      ]
    : [chunk.firstTime, chunk.count, size];
  for (const field of fields) out.integer(field);
  const data = new Int32Array(size / 4);
  data.set(chunk.data);
  out.string(Slice.of(bytesAt(data.buffer, 0)));
}

/** Reads a chunk's samples, and checks that they follow a time, and each other. */
export function loadChunk(input: ModuleInput, isCompressed: boolean, after: Int64): Samples {
  const samples = isCompressed ? loadCompressed(input) : loadPlain(input);
  for (let i = 0, last = after; i < samples.length; i++) {
    const time = samples.timeAt(i);
    input.demand(time > last && (typeof time === 'number' || time <= INT64_MAX));
    last = time;
  }
  return samples;
}

export function loadTime(input: ModuleInput): Int64 {
  const time = input.signed();
  input.demand(time >= 0);
  return time;
}

function loadCompressed(input: ModuleInput): Samples {
  const size = input.count(MAX_LOADED_BYTES);
  const count = input.count();
  const bitCount = input.count(8 * size);
  const firstValue = new Float64Array(BigUint64Array.of(BigInt(input.unsigned())).buffer)[0];
  const firstTime = loadTime(input);
  // The state of the coder follows from the samples.
  for (let field = 0; field < 5; field++) input.unsigned();
  const data = loadData(input, size);
  const samples = new Samples();
  if (count === 0) return samples;
  input.demand((count - 1) * MIN_SAMPLE_BITS <= bitCount);
  samples.push(firstTime, firstValue);
  samples.resize(count);
  const decodedBits = decode(data, 0, samples);
  input.demand(decodedBits >= 0 && decodedBits <= bitCount);
  return samples;
}

function loadPlain(input: ModuleInput): Samples {
  input.unsigned();
  const count = input.count();
  const size = input.count(MAX_LOADED_BYTES);
  input.demand(count * PLAIN_SAMPLE_BITS <= 8 * size);
  const data = loadData(input, size);
  const samples = new Samples();
  samples.resize(count);
  decodePlain(data, 0, samples);
  return samples;
}

function loadData(input: ModuleInput, size: number): Int32Array {
  const bytes = input.string();
  input.demand(bytes.length === size);
  // The decoder looks ahead, and is slower once it has read past the end of an array.
  const words = new Int32Array((size >> 2) + 4);
  new Uint8Array(words.buffer).set(bytes.toBuffer());
  return words;
}

function bitsOf(value: number): bigint {
  return new BigInt64Array(Float64Array.of(value).buffer)[0];
}
