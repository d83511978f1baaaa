import { REGISTER_COUNT } from './observation.ts';

// Registers of six bits each, packed from the low bits of each byte up, so that three bytes hold four.

export const DENSE_BYTES = (REGISTER_COUNT / 4) * 3;
const RANK_MASK = 0x3f;

/** Raises a register to `rank`, and returns whether it was lower. */
export function raiseDense(bytes: Buffer, start: number, index: number, rank: number): boolean {
  const at = start + (index >> 2) * 3;
  const shift = (index & 3) * 6;
  const group = groupAt(bytes, at);
  if (((group >> shift) & RANK_MASK) >= rank) return false;
  const raised = (group & ~(RANK_MASK << shift)) | (rank << shift);
  bytes[at] = raised;
  bytes[at + 1] = raised >> 8;
  bytes[at + 2] = raised >> 16;
  return true;
}

export function tallyDense(bytes: Buffer, start: number, histogram: Int32Array): void {
  for (let at = start; at < start + DENSE_BYTES; at += 3) {
    const group = groupAt(bytes, at);
    histogram[group & RANK_MASK]++;
    histogram[(group >> 6) & RANK_MASK]++;
    histogram[(group >> 12) & RANK_MASK]++;
    histogram[group >> 18]++;
  }
}

/** Raises each of `ranks` to its register. */
export function mergeDense(bytes: Buffer, start: number, ranks: Uint8Array): void {
  for (let at = start, index = 0; index < REGISTER_COUNT; at += 3, index += 4) {
    const group = groupAt(bytes, at);
    ranks[index] = larger(ranks[index], group & RANK_MASK);
    ranks[index + 1] = larger(ranks[index + 1], (group >> 6) & RANK_MASK);
    ranks[index + 2] = larger(ranks[index + 2], (group >> 12) & RANK_MASK);
    ranks[index + 3] = larger(ranks[index + 3], group >> 18);
  }
}

export function writeDense(bytes: Buffer, start: number, ranks: Uint8Array): void {
  for (let at = start, index = 0; index < REGISTER_COUNT; at += 3, index += 4) {
    bytes[at] = ranks[index] | (ranks[index + 1] << 6);
    bytes[at + 1] = (ranks[index + 1] >> 2) | (ranks[index + 2] << 4);
    bytes[at + 2] = (ranks[index + 2] >> 4) | (ranks[index + 3] << 2);
  }
}

function groupAt(bytes: Buffer, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
}

/** Without a branch, which random registers would mispredict half the time. */
function larger(a: number, b: number): number {
  return a - ((a - b) & ((a - b) >> 31));
}
