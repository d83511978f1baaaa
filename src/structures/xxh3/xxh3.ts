import { bytesAt } from '#runtime/bytes';
import { Block } from '../../protocol/block.ts';
import { viewOf } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';
import { Word64 } from '../word64.ts';
import {
  INPUT_OFFSET,
  PIECE_BYTES,
  PRIME32_1,
  plainStripes,
  SECRET_OFFSET,
  STRIPE_BYTES,
  type StripeKernels,
  simdStripes,
} from './stripes.ts';

// The constants and steps are those of the xxHash specification.

const SECRET = [
  'b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221',
  'b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8',
  'a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb',
  '170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e',
].join('');

const PRIME32_2 = new Word64(0, 0x85ebca77);
const PRIME32_3 = new Word64(0, 0xc2b2ae3d);
const PRIME64_1 = new Word64(0x9e3779b1, 0x85ebca87);
const PRIME64_2 = new Word64(0xc2b2ae3d, 0x27d4eb4f);
const PRIME64_3 = new Word64(0x165667b1, 0x9e3779f9);
const PRIME64_4 = new Word64(0x85ebca77, 0xc2b2ae63);
const PRIME64_5 = new Word64(0x27d4eb2f, 0x165667c5);
const PRIME_MX1 = new Word64(0x16566791, 0x9e3779f9);
const PRIME_MX2 = new Word64(0x9fb21c65, 0x1e98df25);
const FIRST_LANES = [
  PRIME32_3,
  PRIME64_1,
  PRIME64_2,
  PRIME64_3,
  PRIME64_4,
  PRIME32_2,
  PRIME64_5,
  new Word64(0, PRIME32_1),
];

const BLOCK_STRIPES = 16;
const BLOCK_BYTES = BLOCK_STRIPES * STRIPE_BYTES;

interface Stripes {
  readonly memory: Block;
  readonly kernels: StripeKernels;
}

/** A WebAssembly memory reserves gigabytes of address space, so all hashers share this one. */
let stripes: Stripes | undefined;

function openStripes(secret: DataView): Stripes {
  const { memory, byName } = simdStripes() ?? plainStripes();
  const block = new Block(bytesAt(memory, 0));
  for (let i = 0; i < secret.byteLength; i++) block.bytes[SECRET_OFFSET + i] = secret.getUint8(i);
  return { memory: block, kernels: byName };
}

/** The 64-bit XXH3 hash with a seed of 0. It has a method for each range of lengths. */
export class Xxh3 {
  readonly #secret = viewOf(Uint8Array.from(SECRET.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)));
  readonly #hash = new Word64();
  readonly #left = new Word64();
  readonly #right = new Word64();

  /** The result is valid until the next call. */
  hash({ block, start, end, length }: Slice): Word64 {
    const { view } = block;
    if (length <= 3) return this.#upTo3(view, start, length);
    if (length <= 8) return this.#upTo8(view, start, end);
    this.#hash.set(0, length);
    if (length <= 16) this.#upTo16(view, start, end);
    else if (length <= 128) this.#upTo128(view, start, end);
    else if (length <= 240) this.#upTo240(view, start, end);
    else this.#long(block, start, end);
    return avalanche(this.#hash);
  }

  #upTo3(view: DataView, start: number, length: number): Word64 {
    const secret = this.#secret;
    const hash = this.#hash;
    if (length === 0) {
      hash.read(secret, 56).xorBytes(secret, 64);
    } else {
      const outer = (view.getUint8(start) << 16) | view.getUint8(start + length - 1);
      const combined = (view.getUint8(start + (length >> 1)) << 24) | (length << 8) | outer;
      hash.set(0, combined ^ secret.getInt32(0, true) ^ secret.getInt32(4, true));
    }
    return hash.xorShifted(33).multiply(PRIME64_2).xorShifted(29).multiply(PRIME64_3).xorShifted(32);
  }

  #upTo8(view: DataView, start: number, end: number): Word64 {
    const hash = this.#hash.set(view.getInt32(start, true), view.getInt32(end - 4, true));
    const { high, low } = hash.xorBytes(this.#secret, 8).xorBytes(this.#secret, 16);
    // Itself rotated left by 49 bits, and by 24.
    hash.xor((low << 17) | (high >>> 15), (high << 17) | (low >>> 15));
    hash.xor((high << 24) | (low >>> 8), (low << 24) | (high >>> 8)).multiply(PRIME_MX2);
    hash.xor(0, (hash.high >>> 3) + end - start);
    return hash.multiply(PRIME_MX2).xorShifted(28);
  }

  #upTo16(view: DataView, start: number, end: number): void {
    const secret = this.#secret;
    const first = this.#left.read(view, start).xorBytes(secret, 24).xorBytes(secret, 32);
    const last = this.#right
      .read(view, end - 8)
      .xorBytes(secret, 40)
      .xorBytes(secret, 48);
    this.#hash.add(swapBytes(first.low), swapBytes(first.high) >>> 0).add(last.high, last.low >>> 0);
    this.#hash.addFoldedProduct(first, last);
  }

  #upTo128(view: DataView, start: number, end: number): void {
    this.#hash.multiply(PRIME64_1);
    for (let offset = 0; 2 * offset < end - start; offset += 16) {
      this.#mix(view, start + offset, 2 * offset);
      this.#mix(view, end - offset - 16, 2 * offset + 16);
    }
  }

  #upTo240(view: DataView, start: number, end: number): void {
    this.#hash.multiply(PRIME64_1);
    for (let offset = 0; offset < 128; offset += 16) this.#mix(view, start + offset, offset);
    avalanche(this.#hash);
    for (let offset = 128; start + offset + 16 <= end; offset += 16) this.#mix(view, start + offset, offset - 125);
    this.#mix(view, end - 16, 119);
  }

  #long(input: Block, start: number, end: number): void {
    stripes ??= openStripes(this.#secret);
    const { memory, kernels } = stripes;
    const { view } = memory;
    for (let i = 0; i < FIRST_LANES.length; i++) FIRST_LANES[i].write(view, 8 * i);
    // The last stripe is taken apart, even if it is whole.
    const stripesEnd = end - 1 - ((end - 1 - start) % STRIPE_BYTES);
    for (let piece = start; piece < stripesEnd; piece += PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, stripesEnd - piece);
      input.copy(piece, piece + length, memory, INPUT_OFFSET);
      for (let at = 0; at < length; at += BLOCK_BYTES) {
        const count = Math.min(BLOCK_STRIPES, ((length - at) / STRIPE_BYTES) | 0);
        kernels.addStripes(INPUT_OFFSET + at, SECRET_OFFSET, count);
        if (count === BLOCK_STRIPES) kernels.scramble();
      }
    }
    input.copy(end - STRIPE_BYTES, end, memory, INPUT_OFFSET);
    kernels.addStripes(INPUT_OFFSET, SECRET_OFFSET + 121, 1);
    this.#hash.multiply(PRIME64_1);
    for (let lane = 0; lane < STRIPE_BYTES; lane += 16) this.#mix(view, lane, 11 + lane);
  }

  #mix(view: DataView, at: number, secretAt: number): void {
    const left = this.#left.read(view, at).xorBytes(this.#secret, secretAt);
    const right = this.#right.read(view, at + 8).xorBytes(this.#secret, secretAt + 8);
    this.#hash.addFoldedProduct(left, right);
  }
}

function avalanche(hash: Word64): Word64 {
  return hash.xorShifted(37).multiply(PRIME_MX1).xorShifted(32);
}

function swapBytes(word: number): number {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);
}
