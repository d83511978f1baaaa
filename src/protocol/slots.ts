import type { Slice } from './slice.ts';

export const SLOT_COUNT = 16_384;

/** Both ends are included. */
export type SlotRange = readonly [first: number, last: number];

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const XMODEM_POLYNOMIAL = 0x1021;

/** The CRC of each byte, and at 256, 512 and 768 that of the byte followed by one, two and three zeros. */
const CRC16_TABLE = Uint16Array.from({ length: 4 * 256 }, (_, index) => {
  let crc = (index & 0xff) << 8;
  for (let bits = 8 + 8 * (index >> 8); bits > 0; bits--)
    crc = crc & 0x8000 ? (crc << 1) ^ XMODEM_POLYNOMIAL : crc << 1;
  return crc;
});

/** Takes four bytes in a step, whose lookups do not wait for each other. */
function crc16(bytes: Uint8Array, start: number, end: number): number {
  let crc = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const first = CRC16_TABLE[768 + ((crc >> 8) ^ bytes[at])] ^ CRC16_TABLE[512 + ((crc & 0xff) ^ bytes[at + 1])];
    crc = first ^ CRC16_TABLE[256 + bytes[at + 2]] ^ CRC16_TABLE[bytes[at + 3]];
  }
  for (; at < end; at++) crc = ((crc & 0xff) << 8) ^ CRC16_TABLE[(crc >> 8) ^ bytes[at]];
  return crc;
}

/** The CRC16 of a key, or of its hash tag: what lies between its first "{" and the next "}", unless that is nothing. */
export function slotOf({ block: { bytes }, start, end }: Slice): number {
  let open = start;
  while (open < end && bytes[open] !== OPEN_BRACE) open++;
  let close = open + 1;
  while (close < end && bytes[close] !== CLOSE_BRACE) close++;
  const hasTag = close < end && close > open + 1;
  return crc16(bytes, hasTag ? open + 1 : start, hasTag ? close : end) & (SLOT_COUNT - 1);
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
