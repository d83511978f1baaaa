import type { Slice } from '../protocol/slice.ts';

export const SLOT_COUNT = 16_384;

/** Both ends are included. */
export type SlotRange = readonly [first: number, last: number];

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const XMODEM_POLYNOMIAL = 0x1021;

const CRC16_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ XMODEM_POLYNOMIAL : crc << 1;
  return crc;
});

function extendCrc(crc: number, byte: number): number {
  return (crc << 8) ^ CRC16_TABLE[((crc >> 8) ^ byte) & 0xff];
}

/** The CRC16 of a key, or of its hash tag: what lies between its first "{" and the next "}", unless that is nothing. */
export function slotOf({ block: { bytes }, start, end }: Slice): number {
  let crc = 0;
  let at = start;
  for (; at < end && bytes[at] !== OPEN_BRACE; at++) crc = extendCrc(crc, bytes[at]);
  let tagCrc = 0;
  let close = at + 1;
  for (; close < end && bytes[close] !== CLOSE_BRACE; close++) tagCrc = extendCrc(tagCrc, bytes[close]);
  if (close < end && close > at + 1) return tagCrc & (SLOT_COUNT - 1);
  for (; at < end; at++) crc = extendCrc(crc, bytes[at]);
  return crc & (SLOT_COUNT - 1);
}

export function countSlots(ranges: readonly SlotRange[]): number {
  return ranges.reduce((count, [first, last]) => count + last - first + 1, 0);
}

export function slotsIn(ranges: readonly SlotRange[]): number[] {
  const slots: number[] = [];
  for (const [first, last] of ranges) for (let slot = first; slot <= last; slot++) slots.push(slot);
  return slots;
}

/** The fewest ranges that hold some slots, given in ascending order. */
export function toRanges(slots: readonly number[]): SlotRange[] {
  const ranges: [number, number][] = [];
  for (const slot of slots) {
    const last = ranges.at(-1);
    if (last?.[1] === slot - 1) last[1] = slot;
    else ranges.push([slot, slot]);
  }
  return ranges;
}
