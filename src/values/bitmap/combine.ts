import type { Slice } from '../../protocol/slice.ts';

export type BitOperator = 'and' | 'or' | 'xor' | 'not';

/** Combines a source into a target that is no shorter. The source counts as padded with zeros. NOT needs a target of zeros. */
export function combineInto(target: Slice, source: Slice, operator: BitOperator): void {
  const to = target.block.view;
  const from = source.block.view;
  const { start, end } = source;
  const shift = target.start - start;
  // These masks turn one formula into each operator, so the loop has no branch.
  const both = operator === 'and' || operator === 'or' ? -1 : 0;
  const either = operator === 'and' ? 0 : -1;
  const invert = operator === 'not' ? -1 : 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const a = to.getInt32(at + shift, true);
    const b = from.getInt32(at, true);
    to.setInt32(at + shift, (a & b & both) ^ ((a ^ b) & either) ^ invert, true);
  }
  for (; at < end; at++) {
    const a = to.getUint8(at + shift);
    const b = from.getUint8(at);
    to.setUint8(at + shift, (a & b & both) ^ ((a ^ b) & either) ^ invert);
  }
  if (operator === 'and') target.block.bytes.fill(0, end + shift, target.end);
}
