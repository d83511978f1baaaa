import { highWord, type Int64, joinWords, lowWord } from '../../../protocol/integer.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import { NULL, type Pointer, wordOffset } from '../../../structures/arena/pointer.ts';
import { decode, FIRST_WINDOW, SampleCode } from './gorilla.ts';
import type { Samples } from './samples.ts';
import { minus } from './timestamps.ts';

// A chunk is a run of samples in order of time, and is never empty. Its data is in Redis's form: either compressed
// (see gorilla.ts), or a time and a value of 8 bytes each for every sample.
//
//     chunk:  | data: 4 | samples: 4 | first value: 8 | first time: 8 | tail | the tail before the last sample |
//     tail:   | bits of data: 4 | window: 4 | last value: 8 | last time: 8 | last distance: 8 |
//
// With the older tail the last sample can be replaced at once, as a counter does many times in a millisecond.

const DATA = 0;
const COUNT = 1;
const FIRST_VALUE = 2;
const FIRST_TIME = 4;
const BITS = 6;
const WINDOW = 7;
const LAST_VALUE = 8;
const LAST_TIME = 10;
const DISTANCE = 12;
const TAIL_WORDS = 8;
export const CHUNK_FIELD_BYTES = 4 * (BITS + 2 * TAIL_WORDS);

export const PLAIN_SAMPLE_BITS = 128;
/** What fits a chunk of the default size at best. It bounds the work of a write out of order, whatever the size. */
export const MAX_CHUNK_SAMPLES = 16_385;
const FIRST_DATA_BYTES = 32;

/** All that Redis stores of a chunk. */
export interface ChunkImage {
  readonly count: number;
  readonly bitCount: number;
  readonly window: number;
  readonly firstTime: Int64;
  readonly firstValue: number;
  readonly lastTime: Int64;
  readonly lastValue: number;
  readonly lastDistance: Int64;
  readonly data: Int32Array;
}

/** Reads and writes the chunks of one encoding. */
export class ChunkLayout {
  readonly #arena: Arena;
  readonly #isCompressed: boolean;
  readonly #code = new SampleCode();
  readonly #value = new Float64Array(1);
  readonly #valueWords = new Int32Array(this.#value.buffer);

  constructor(arena: Arena, isCompressed: boolean) {
    this.#arena = arena;
    this.#isCompressed = isCompressed;
  }

  count(chunk: Pointer): number {
    return this.#arena.getInt(chunk, COUNT);
  }

  firstTime(chunk: Pointer): Int64 {
    return this.#arena.getInt64(chunk, FIRST_TIME);
  }

  lastTime(chunk: Pointer): Int64 {
    return this.#arena.getInt64(chunk, LAST_TIME);
  }

  lastValue(chunk: Pointer): number {
    return this.#arena.getDouble(chunk, LAST_VALUE);
  }

  /** The length of its data, in whole words of 64 bits. */
  dataBytes(chunk: Pointer): number {
    return bytesFor(this.#arena.getInt(chunk, BITS));
  }

  allocatedBytes(chunk: Pointer): number {
    const data = this.#arena.getPointer(chunk, DATA);
    return this.#arena.sizeOf(chunk) + (data === NULL ? 0 : this.#arena.sizeOf(data));
  }

  /** Adds a later sample, or the first to zeroed fields. Returns false if the data would grow beyond `limitBytes`. */
  append(chunk: Pointer, time: Int64, value: number, limitBytes: number): boolean {
    const words = this.#arena.words(chunk);
    const at = wordOffset(chunk);
    const count = words[at + COUNT];
    const position = words[at + BITS];
    const code = this.#code;
    this.#value[0] = value;
    const low = this.#valueWords[0];
    const high = this.#valueWords[1];
    const distance = count === 0 ? 0 : minus(time, joinWords(words[at + LAST_TIME + 1], words[at + LAST_TIME]));
    const isCoded = this.#isCompressed && count > 0;
    if (isCoded) {
      const change = minus(distance, joinWords(words[at + DISTANCE + 1], words[at + DISTANCE]));
      code.measure(change, high ^ words[at + LAST_VALUE + 1], low ^ words[at + LAST_VALUE], words[at + WINDOW]);
    }
    const end = position + (isCoded ? code.bitCount : this.#isCompressed ? 0 : PLAIN_SAMPLE_BITS);
    if (end > limitBytes * 8 || count === MAX_CHUNK_SAMPLES) return false;

    if (end > position) {
      const data = this.#makeRoom(chunk, bytesFor(end), limitBytes);
      if (isCoded) {
        code.write(this.#arena.words(data), wordOffset(data), position);
      } else {
        this.#arena.setInt64(data, 4 * count, time);
        this.#arena.setDouble(data, 4 * count + 2, value);
      }
    }
    if (count === 0) {
      this.#arena.setInt64(chunk, FIRST_TIME, time);
      this.#arena.setDouble(chunk, FIRST_VALUE, value);
    }
    for (let word = at + BITS; word < at + BITS + TAIL_WORDS; word++) words[word + TAIL_WORDS] = words[word];
    words[at + COUNT] = count + 1;
    words[at + BITS] = end;
    words[at + WINDOW] = isCoded ? code.window : FIRST_WINDOW;
    words[at + LAST_VALUE] = low;
    words[at + LAST_VALUE + 1] = high;
    words[at + LAST_TIME] = lowWord(time);
    words[at + LAST_TIME + 1] = highWord(time);
    words[at + DISTANCE] = lowWord(distance);
    words[at + DISTANCE + 1] = highWord(distance);
    return true;
  }

  replaceLast(chunk: Pointer, value: number): void {
    const time = this.lastTime(chunk);
    const words = this.#arena.words(chunk);
    const tail = wordOffset(chunk) + BITS;
    for (let word = tail; word < tail + TAIL_WORDS; word++) words[word] = words[word + TAIL_WORDS];
    words[wordOffset(chunk) + COUNT]--;
    this.append(chunk, time, value, Number.POSITIVE_INFINITY);
  }

  read(chunk: Pointer, into: Samples): Samples {
    const arena = this.#arena;
    const data = arena.getPointer(chunk, DATA);
    into.resize(this.count(chunk));
    into.setTime(0, this.firstTime(chunk));
    into.values[0] = arena.getDouble(chunk, FIRST_VALUE);
    if (into.length > 1) (this.#isCompressed ? decode : decodePlain)(arena.words(data), wordOffset(data), into);
    return into;
  }

  /** A copy that outlives changes to the chunk. */
  image(chunk: Pointer): ChunkImage {
    const arena = this.#arena;
    const bitCount = arena.getInt(chunk, BITS);
    const data = arena.getPointer(chunk, DATA);
    const start = wordOffset(data);
    return {
      count: this.count(chunk),
      bitCount,
      window: arena.getInt(chunk, WINDOW),
      firstTime: this.firstTime(chunk),
      firstValue: arena.getDouble(chunk, FIRST_VALUE),
      lastTime: this.lastTime(chunk),
      lastValue: this.lastValue(chunk),
      lastDistance: arena.getInt64(chunk, DISTANCE),
      data: data === NULL ? new Int32Array(0) : arena.words(data).slice(start, start + ((bitCount + 31) >> 5)),
    };
  }

  /** Fills zeroed fields. */
  copy(chunk: Pointer, twin: Pointer): void {
    const arena = this.#arena;
    const data = arena.getPointer(chunk, DATA);
    const twinData = data === NULL ? NULL : arena.duplicate(data, this.dataBytes(chunk));
    arena.copy(chunk, twin, CHUNK_FIELD_BYTES);
    arena.setPointer(twin, DATA, twinData);
  }

  /** Gives up the room for further samples. */
  shrink(chunk: Pointer): void {
    const data = this.#arena.getPointer(chunk, DATA);
    const bytes = this.dataBytes(chunk);
    if (data !== NULL) this.#arena.setPointer(chunk, DATA, this.#arena.resize(data, bytes, bytes));
  }

  relocateData(chunk: Pointer): void {
    if (this.#arena.getPointer(chunk, DATA) !== NULL) this.#arena.relocateAt(chunk, DATA);
  }

  free(chunk: Pointer): void {
    const data = this.#arena.getPointer(chunk, DATA);
    if (data !== NULL) this.#arena.free(data);
    this.#arena.free(chunk);
  }

  /** The data grows by doubling, so that a short series does not take a whole chunk's size. */
  #makeRoom(chunk: Pointer, bytes: number, limitBytes: number): Pointer {
    const arena = this.#arena;
    const data = arena.getPointer(chunk, DATA);
    const size = data === NULL ? 0 : arena.sizeOf(data);
    if (bytes <= size) return data;
    const grown =
      data === NULL ? arena.allocate(FIRST_DATA_BYTES) : arena.resize(data, Math.min(2 * bytes, limitBytes), size);
    arena.setPointer(chunk, DATA, grown);
    return grown;
  }
}

/** Pulls what an append needs into the processor's cache: the fields of each chunk, and then the end of its data. */
export function prefetchChunks(arena: Arena, chunks: Int32Array, count: number): void {
  arena.touchAll(chunks, count, 0, CHUNK_FIELD_BYTES / 4 - 1);
  let checksum = 0;
  for (let i = 0; i < count; i++) {
    const chunk = chunks[i] as Pointer;
    const data = arena.getPointer(chunk, DATA);
    if (data !== NULL) checksum ^= arena.getInt(data, Math.max(0, arena.getInt(chunk, BITS) - 1) >> 5);
  }
  arena.touched = checksum;
}

export function bytesFor(bitCount: number): number {
  return ((bitCount + 63) >> 6) << 3;
}

/** Fills in all samples from uncompressed data. */
export function decodePlain(words: Int32Array, base: number, samples: Samples): void {
  for (let i = 0, at = base; i < samples.length; i++, at += 4) {
    samples.setTime(i, joinWords(words[at + 1], words[at]));
    samples.valueWords[2 * i] = words[at + 2];
    samples.valueWords[2 * i + 1] = words[at + 3];
  }
}
