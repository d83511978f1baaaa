import { SLOT_COUNT, type SlotRange } from '../../protocol/slots.ts';

// Redis's bus packet. Numbers are big-endian, and text is padded with zeros.
//
//   header     2,256 bytes, in every packet
//   ping, pong and meet   rumors of 104 bytes each, then extensions
//   fail       a node ID
//   update     config epoch (8), node ID, slot bitmap
//   publish    channel length (4), message length (4), channel, message
//
//   extension  length (4), type (2), unused (2), data padded to a multiple of 8
//
// `port` is the client port of the kind that the bus itself uses, plain or TLS, and `otherPort` the other kind.

export const SIGNATURE = 'RCmb';
export const VERSION = 1;
export const ID_BYTES = 40;
export const IP_BYTES = 46;
const BITMAP_BYTES = SLOT_COUNT / 8;

export const HEADER = {
  length: 4,
  version: 8,
  port: 10,
  type: 12,
  rumorCount: 14,
  currentEpoch: 16,
  configEpoch: 24,
  offset: 32,
  sender: 40,
  slots: 80,
  master: 2128,
  ip: 2168,
  extensionCount: 2214,
  otherPort: 2246,
  busPort: 2248,
  flags: 2250,
  state: 2252,
  packetFlags: 2253,
  bytes: 2256,
} as const;

export const RUMOR = {
  pingSent: 40,
  pongReceived: 44,
  ip: 48,
  port: 94,
  busPort: 96,
  flags: 98,
  otherPort: 100,
  bytes: 104,
} as const;

export const UPDATE = { node: 8, slots: 8 + ID_BYTES, bytes: 8 + ID_BYTES + BITMAP_BYTES } as const;
export const PUBLISH = { messageLength: 4, data: 8 } as const;
export const EXTENSION = { type: 4, data: 8, alignment: 8 } as const;

export const ExtensionType = { HOSTNAME: 0, HUMAN_NAME: 1, FORGOTTEN: 2, SHARD_ID: 3 } as const;
export const PacketFlag = { PAUSED: 1, MANUAL: 2, EXTENSIONS: 4 } as const;

/** The lowest bit of the first byte is slot 0. */
export function writeBitmap(bytes: Uint8Array, at: number, ranges: readonly SlotRange[]): void {
  for (const [first, last] of ranges) {
    for (let slot = first; slot <= last; ) {
      const wholeBytes = slot & 7 ? 0 : (last + 1 - slot) >> 3;
      if (wholeBytes > 0) bytes.fill(0xff, at + (slot >> 3), at + (slot >> 3) + wholeBytes);
      else bytes[at + (slot >> 3)] |= 1 << (slot & 7);
      slot += wholeBytes * 8 || 1;
    }
  }
}

export function readBitmap(bytes: Uint8Array, at: number): SlotRange[] {
  const ranges: SlotRange[] = [];
  let first = -1;
  for (let index = 0; index < BITMAP_BYTES; index++) {
    const byte = bytes[at + index];
    if (byte === (first < 0 ? 0 : 0xff)) continue;
    for (let bit = 0; bit < 8; bit++) {
      const isSet = (byte & (1 << bit)) !== 0;
      if (isSet === first >= 0) continue;
      if (!isSet) ranges.push([first, index * 8 + bit - 1]);
      first = isSet ? index * 8 + bit : -1;
    }
  }
  if (first >= 0) ranges.push([first, SLOT_COUNT - 1]);
  return ranges;
}
