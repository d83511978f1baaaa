import type { Slice } from '../../protocol/slice.ts';

export type BitOperator = 'and' | 'or' | 'xor';

const WORD_BYTES = 8;
/** Below this, making two views costs more than they save. */
const MIN_WORDWISE_BYTES = 64;

/** Combines a source, which counts as padded with zeros, into a target that is no shorter. */
export function combineInto(target: Slice, source: Slice, operator: BitOperator): void {
  const { length } = source;
  const head = bytesToAlignment(target);
  // Long strings all have the same alignment in the arena, so they always take the second way.
  if (length < MIN_WORDWISE_BYTES || bytesToAlignment(source) !== head) {
    combineBytes(target, source, 0, length, operator);
  } else {
    const count = Math.floor((length - head) / WORD_BYTES);
    combineBytes(target, source, 0, head, operator);
    combineWords(wordsOf(target, head, count), wordsOf(source, head, count), count, operator);
    combineBytes(target, source, head + count * WORD_BYTES, length, operator);
  }
  if (operator === 'and') target.block.bytes.fill(0, target.start + length, target.end);
}

/** Adds a source's bits to those that are `seen`, and to the `repeated` ones if they were seen before. */
export function tallyInto(seen: Slice, repeated: Slice, source: Slice): void {
  const { length } = source;
  const head = bytesToAlignment(source);
  if (length < MIN_WORDWISE_BYTES || bytesToAlignment(seen) !== head || bytesToAlignment(repeated) !== head)
    return tallyBytes(seen, repeated, source, 0, length);
  const count = Math.floor((length - head) / WORD_BYTES);
  tallyBytes(seen, repeated, source, 0, head);
  tallyWords(wordsOf(seen, head, count), wordsOf(repeated, head, count), wordsOf(source, head, count), count);
  tallyBytes(seen, repeated, source, head + count * WORD_BYTES, length);
}

function tallyWords(seen: BigInt64Array, repeated: BigInt64Array, source: BigInt64Array, count: number): void {
  for (let i = 0; i < count; i++) {
    repeated[i] |= seen[i] & source[i];
    seen[i] |= source[i];
  }
}

function tallyBytes(seen: Slice, repeated: Slice, source: Slice, from: number, to: number): void {
  for (let i = from; i < to; i++) {
    repeated.block.bytes[repeated.start + i] |= seen.byteAt(i) & source.byteAt(i);
    seen.block.bytes[seen.start + i] |= source.byteAt(i);
  }
}

/** V8 compiles these loops to plain 64-bit operations, without making a bigint. */
function combineWords(target: BigInt64Array, source: BigInt64Array, count: number, operator: BitOperator): void {
  if (operator === 'and') for (let i = 0; i < count; i++) target[i] &= source[i];
  else if (operator === 'or') for (let i = 0; i < count; i++) target[i] |= source[i];
  else for (let i = 0; i < count; i++) target[i] ^= source[i];
}

function combineBytes({ block, start }: Slice, source: Slice, from: number, to: number, operator: BitOperator): void {
  for (let i = from; i < to; i++) {
    if (operator === 'and') block.bytes[start + i] &= source.byteAt(i);
    else if (operator === 'or') block.bytes[start + i] |= source.byteAt(i);
    else block.bytes[start + i] ^= source.byteAt(i);
  }
}

function bytesToAlignment({ block, start }: Slice): number {
  return -(block.bytes.byteOffset + start) & (WORD_BYTES - 1);
}

function wordsOf({ block: { bytes }, start }: Slice, skippedBytes: number, count: number): BigInt64Array {
  return new BigInt64Array(bytes.buffer, bytes.byteOffset + start + skippedBytes, count);
}
