import { CommandError } from '../../protocol/command-error.ts';
import { highWord, INT64_MAX, type Int64, joinWords, lowWord, toInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { StringValue } from '../string/string-value.ts';
import { DENSE_BYTES, mergeDense, raiseDense, tallyDense, writeDense } from './dense.ts';
import { estimate, newHistogram } from './estimate.ts';
import { INDEX_BITS, observe, REGISTER_COUNT } from './observation.ts';
import * as sparse from './sparse.ts';

// A HyperLogLog is a string, byte for byte as in Redis:
//
//     | "HYLL" | encoding: 1 | unused: 3 | cached count: 8 | registers, dense or sparse |
//
// The count is little-endian, and stale if its top bit is set.

const MAGIC = 0x48594c4c;
const ENCODING_OFFSET = 4;
const COUNT_OFFSET = 8;
const STALE_OFFSET = 15;
const STALE = 0x80;
const HEADER_BYTES = 16;
const DENSE = 0;
const SPARSE = 1;

const EMPTY = Slice.of(`HYLL\x01${'\0'.repeat(11)}\x7f\xff`);
const NOT_A_HYPERLOGLOG = new CommandError('WRONGTYPE Key is not a valid HyperLogLog string value.');

/** Makes an empty string an empty HyperLogLog. */
export function initialize(string: StringValue): void {
  string.append(EMPTY);
}

/** Throws unless the header is in order. Everything below relies on that. */
export function checkHeader(string: ReadOnly<StringValue>): void {
  const { block, start, length } = string.bytes();
  if (length < HEADER_BYTES || block.view.getInt32(start) !== MAGIC) throw NOT_A_HYPERLOGLOG;
  const encoding = block.bytes[start + ENCODING_OFFSET];
  if (encoding !== SPARSE && (encoding !== DENSE || length !== HEADER_BYTES + DENSE_BYTES)) throw NOT_A_HYPERLOGLOG;
}

/** Throws unless the registers are in order, after which no change can fail halfway. */
export function checkRegisters(string: ReadOnly<StringValue>): void {
  const bytes = string.bytes();
  if (!isDense(string)) sparse.forEachRun(bytes, bytes.start + HEADER_BYTES, () => {});
}

export function isDense(string: ReadOnly<StringValue>): boolean {
  return string.bytes().byteAt(ENCODING_OFFSET) === DENSE;
}

/** Returns whether a register changed. Call `markStale` after that. */
export function add(string: StringValue, element: Slice): boolean {
  const observation = observe(element);
  return raise(string, observation & (REGISTER_COUNT - 1), observation >> INDEX_BITS);
}

export function markStale(string: StringValue): void {
  const { block, start } = string.writableBytes();
  block.bytes[start + STALE_OFFSET] |= STALE;
}

export function cachedCount(string: ReadOnly<StringValue>): Int64 | undefined {
  const { block, start } = string.bytes();
  if (block.bytes[start + STALE_OFFSET] & STALE) return undefined;
  const at = start + COUNT_OFFSET;
  return joinWords(block.view.getInt32(at + 4, true), block.view.getInt32(at, true));
}

/** Counts, and keeps the count in the header. */
export function recount(string: StringValue): Int64 {
  const histogram = newHistogram();
  const bytes = string.bytes();
  const first = bytes.start + HEADER_BYTES;
  if (isDense(string)) {
    tallyDense(bytes.block.bytes, first, histogram);
  } else {
    sparse.forEachRun(bytes, first, (rank, length) => {
      histogram[rank] += length;
    });
  }
  const count = asCount(estimate(histogram));
  const { block, start } = string.writableBytes();
  block.view.setInt32(start + COUNT_OFFSET, lowWord(count), true);
  block.view.setInt32(start + COUNT_OFFSET + 4, highWord(count), true);
  return count;
}

/** Forged registers can give an estimate beyond 64 bits. */
export function asCount(estimated: number): Int64 {
  if (Number.isSafeInteger(estimated)) return estimated;
  return (Number.isFinite(estimated) ? toInt64(BigInt(estimated)) : undefined) ?? INT64_MAX;
}

/** Raises each of `ranks`, one for each register, to this HyperLogLog's. */
export function mergeInto(string: ReadOnly<StringValue>, ranks: Uint8Array): void {
  const bytes = string.bytes();
  const first = bytes.start + HEADER_BYTES;
  if (isDense(string)) return mergeDense(bytes.block.view, first, ranks);
  sparse.forEachRun(bytes, first, (rank, length, index) => {
    if (rank > 0) for (let i = index; i < index + length; i++) ranks[i] = Math.max(ranks[i], rank);
  });
}

export function ranksOf(string: ReadOnly<StringValue>): Uint8Array {
  const ranks = new Uint8Array(REGISTER_COUNT);
  mergeInto(string, ranks);
  return ranks;
}

/** Takes on `ranks`, which include its own. Unless it is to be dense, it stays sparse for as long as it can. */
export function assign(string: StringValue, ranks: Uint8Array, dense: boolean): void {
  for (let index = 0; index < REGISTER_COUNT; index++) {
    if (ranks[index] === 0 && !dense) continue;
    if (dense || isDense(string)) return makeDense(string, ranks);
    raise(string, index, ranks[index]);
  }
}

export function makeDense(string: StringValue, ranks = ranksOf(string)): void {
  const { block, start } = string.resize(HEADER_BYTES + DENSE_BYTES);
  block.bytes[start + ENCODING_OFFSET] = DENSE;
  writeDense(block.bytes, start + HEADER_BYTES, ranks);
}

export function describeSparse(string: ReadOnly<StringValue>): string {
  const bytes = string.bytes();
  return sparse.describeRuns(bytes, bytes.start + HEADER_BYTES);
}

function raise(string: StringValue, index: number, rank: number): boolean {
  if (!isDense(string)) {
    const changed = rank <= sparse.MAX_SPARSE_RANK ? raiseSparse(string, index, rank) : undefined;
    if (changed !== undefined) return changed;
    makeDense(string);
  }
  // A string of the dense length is always one that can be written in place.
  const { block, start } = string.bytes();
  return raiseDense(block.bytes, start + HEADER_BYTES, index, rank);
}

/** Splits the run that holds a register around it. Returns undefined if that would make the string too long. */
function raiseSparse(string: StringValue, index: number, rank: number): boolean | undefined {
  const { block, start, end } = string.bytes();
  const { bytes } = block;
  const { at, previous, before } = sparse.locate(bytes, start + HEADER_BYTES, end, index);
  const oldRank = sparse.rankOf(bytes[at]);
  if (oldRank >= rank) return false;

  const after = sparse.runLengthAt(bytes, at, end) - before - 1;
  const oldBytes = sparse.runBytesOf(bytes[at]);
  const growth = sparse.encodedBytes(oldRank, before) + 1 + sparse.encodedBytes(oldRank, after) - oldBytes;
  if (growth > 0 && end - start + growth > cellOf(string).store.limits.hllSparseMaxBytes) return undefined;

  const room = string.writableBytes(end - start + growth);
  const target = room.block.bytes;
  const moved = room.start - start;
  if (growth !== 0) target.copyWithin(at + moved + oldBytes + growth, at + moved + oldBytes, end + moved);
  const raisedAt = sparse.writeRun(target, at + moved, oldRank, before);
  sparse.writeRun(target, sparse.writeRun(target, raisedAt, rank, 1), oldRank, after);
  string.resize(sparse.joinRuns(target, previous + moved, end + moved + growth) - room.start);
  return true;
}
