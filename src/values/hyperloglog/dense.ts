import { REGISTER_COUNT } from './observation.ts';

// Registers of six bits each, packed from the low bits of each byte up, so that three bytes hold four.

export const DENSE_BYTES = (REGISTER_COUNT / 4) * 3;
const RANK_MASK = 0x3f;
const SEVENTH_BITS = 0x40404040;

/** Raises a register to `rank`, and returns whether it was lower. */
export function raiseDense(bytes: Uint8Array, start: number, index: number, rank: number): boolean {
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

export function tallyDense(bytes: Uint8Array, start: number, histogram: Int32Array): void {
  for (let at = start; at < start + DENSE_BYTES; at += 3) {
    const group = groupAt(bytes, at);
    histogram[group & RANK_MASK]++;
    histogram[(group >> 6) & RANK_MASK]++;
    histogram[(group >> 12) & RANK_MASK]++;
    histogram[group >> 18]++;
  }
}

/** Raises each of `ranks` to its register, four at a time and without a branch. */
export function mergeDense(view: DataView, start: number, ranks: Uint8Array): void {
  const quads = new DataView(ranks.buffer);
  for (let at = start, index = 0; index < REGISTER_COUNT; at += 3, index += 4) {
    // The byte before a group is always there to be read along with it.
    const group = view.getInt32(at - 1, true) >>> 8;
    const theirs = (group & 0x3f) | ((group & 0xfc0) << 2) | ((group & 0x3f000) << 4) | ((group & 0xfc0000) << 6);
    const ours = quads.getInt32(index, true);
    // Each byte keeps its seventh bit where ours is at least theirs, and that bit becomes a mask.
    const keeps = ((ours | SEVENTH_BITS) - theirs) & SEVENTH_BITS;
    const mask = keeps - (keeps >> 6);
    quads.setInt32(index, (ours & mask) | (theirs & ~mask), true);
  }
}

export function writeDense(bytes: Uint8Array, start: number, ranks: Uint8Array): void {
  for (let at = start, index = 0; index < REGISTER_COUNT; at += 3, index += 4) {
    bytes[at] = ranks[index] | (ranks[index + 1] << 6);
    bytes[at + 1] = (ranks[index + 1] >> 2) | (ranks[index + 2] << 4);
    bytes[at + 2] = (ranks[index + 2] >> 4) | (ranks[index + 3] << 2);
  }
}

function groupAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
}
