import type { Block } from '../protocol/block.ts';

/** Jones's polynomial, reflected, in halves. */
const POLYNOMIAL_HIGH = 0x95ac9329;
const POLYNOMIAL_LOW = 0xac4bc9b5;
export const CHECKSUM_BYTES = 8;

/** Entry `256 * n + byte` is the checksum of that byte followed by n zero bytes. */
const LOW = new Int32Array(8 * 256);
const HIGH = new Int32Array(8 * 256);

function fillTables(): void {
  for (let entry = 0; entry < LOW.length; entry++) {
    let low = entry < 256 ? entry : LOW[entry - 256];
    let high = entry < 256 ? 0 : HIGH[entry - 256];
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & mask);
      high = (high >>> 1) ^ (POLYNOMIAL_HIGH & mask);
    }
    LOW[entry] = low;
    HIGH[entry] = high;
  }
}

/** Redis's CRC-64, eight bytes at a step and in 32-bit halves, since a bigint would allocate. */
export class Crc64 {
  #low = 0;
  #high = 0;

  constructor() {
    if (LOW[1] === 0) fillTables();
  }

  get value(): bigint {
    return (BigInt(this.#high >>> 0) << 32n) | BigInt(this.#low >>> 0);
  }

  update({ bytes, view }: Block, start: number, end: number): this {
    let low = this.#low;
    let high = this.#high;
    let at = start;
    for (; at + 8 <= end; at += 8) {
      low ^= view.getInt32(at, true);
      high ^= view.getInt32(at + 4, true);
      const a = 1792 + (low & 255);
      const b = 1536 + ((low >>> 8) & 255);
      const c = 1280 + ((low >>> 16) & 255);
      const d = 1024 + (low >>> 24);
      const e = 768 + (high & 255);
      const f = 512 + ((high >>> 8) & 255);
      const g = 256 + ((high >>> 16) & 255);
      const h = high >>> 24;
      low = LOW[a] ^ LOW[b] ^ LOW[c] ^ LOW[d] ^ LOW[e] ^ LOW[f] ^ LOW[g] ^ LOW[h];
      high = HIGH[a] ^ HIGH[b] ^ HIGH[c] ^ HIGH[d] ^ HIGH[e] ^ HIGH[f] ^ HIGH[g] ^ HIGH[h];
    }
    for (; at < end; at++) {
      const entry = (low ^ bytes[at]) & 255;
      low = ((low >>> 8) | (high << 24)) ^ LOW[entry];
      high = (high >>> 8) ^ HIGH[entry];
    }
    this.#low = low;
    this.#high = high;
    return this;
  }
}
