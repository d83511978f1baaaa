import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SLOT_COUNT, toRanges } from '../../protocol/slots.ts';
import { Random } from '../../structures/random.ts';
import type { Body, Packet } from '../bus/packet.ts';
import { decodePacket, MalformedPacket } from './decode.ts';
import { encodePacket, packetBytes } from './encode.ts';
import { Framer } from './framer.ts';
import { HEADER } from './layout.ts';

const id = fc.stringMatching(/^[\da-f]{40}$/);
const uint16 = fc.nat(65_535);
const epoch = fc.bigInt(0n, 2n ** 64n - 1n);
const address = fc.record({
  ip: fc.oneof(fc.constant(''), fc.ipV4(), fc.ipV6()),
  tcpPort: uint16,
  tlsPort: uint16,
  busPort: uint16,
});
const slots = fc.uniqueArray(fc.oneof(fc.nat(SLOT_COUNT), fc.nat(20)), { maxLength: 9 }).map((cuts) => {
  const isClaimed = (slot: number) => cuts.filter((cut) => cut <= slot).length % 2 === 1;
  return toRanges(Array.from({ length: SLOT_COUNT }, (_, slot) => slot).filter(isClaimed));
});
const bytes = fc.uint8Array().map((array) => Buffer.from(array));
const body: fc.Arbitrary<Body> = fc.oneof(
  fc.record({
    type: fc.constantFrom('ping', 'pong', 'meet'),
    gossip: fc.array(
      fc.record({ id, address, flags: uint16, pingSentSeconds: fc.nat(), pongReceivedSeconds: fc.nat() }),
    ),
    extensions: fc.record({
      hostname: fc.stringMatching(/^[a-z.-]{0,20}$/),
      humanName: fc.stringMatching(/^\w{0,20}$/),
      shardId: fc.option(id, { nil: undefined }),
      forgotten: fc.array(fc.record({ id, ttlSeconds: fc.nat() }), { maxLength: 3 }),
    }),
  }),
  fc.record({ type: fc.constant('update'), nodeId: id, configEpoch: epoch, slots }),
  fc.record({ type: fc.constantFrom('publish', 'publishshard'), channel: bytes, message: bytes }),
  fc.record({ type: fc.constant('fail'), nodeId: id }),
  fc.record({ type: fc.constantFrom('auth-req', 'auth-ack', 'mfstart') }),
);
const header = fc.record({
  senderId: id,
  address,
  flags: uint16,
  masterId: fc.option(id, { nil: undefined }),
  currentEpoch: epoch,
  configEpoch: epoch,
  replicationOffset: fc.maxSafeNat(),
  slots,
  isClusterUp: fc.boolean(),
  isPaused: fc.boolean(),
  isManual: fc.boolean(),
  takesExtensions: fc.constant(true),
});
const PACKETS: Packet[] = fc.sample(fc.record({ header, body }), { seed: 1, numRuns: 100 });

function readAll(chunks: readonly Buffer[]) {
  const framer = new Framer();
  const packets = [];
  for (const chunk of chunks) {
    framer.add(chunk);
    for (let frame = framer.next(); frame; frame = framer.next()) packets.push(decodePacket(frame, false));
  }
  return packets;
}

test.each([false, true])('a packet reads back as it was written (TLS: %s)', (isTls) => {
  for (const packet of PACKETS) {
    const encoded = encodePacket(packet, isTls);
    expect(encoded.length).toBe(packetBytes(packet.body));
    expect(decodePacket(encoded, isTls)).toEqual(packet);
  }
});

test('packets come out whole however their bytes are cut', () => {
  const random = new Random(1);
  const stream = Buffer.concat(PACKETS.map((packet) => encodePacket(packet, false)));
  const chunks = [];
  for (let at = 0; at < stream.length; at += chunks[chunks.length - 1].length)
    chunks.push(stream.subarray(at, at + 1 + random.below(random.below(2) ? 20 : 9000)));
  expect(readAll(chunks)).toEqual(PACKETS);
});

test('a later version or an unknown type is passed over', () => {
  for (const field of [HEADER.version, HEADER.type]) {
    const unknown = encodePacket(PACKETS[0], false);
    unknown.writeUInt16BE(99, field);
    expect(readAll([unknown, encodePacket(PACKETS[1], false)])).toEqual([undefined, PACKETS[1]]);
  }
});

test('an impossible length is refused from the first bytes', () => {
  for (const length of [0, HEADER.bytes - 1, 2 ** 31]) {
    const start = encodePacket(PACKETS[0], false).subarray(0, 16);
    start.writeUInt32BE(length, HEADER.length);
    expect(() => readAll([start])).toThrow(MalformedPacket);
  }
});

test('damaged bytes are read or refused as malformed, and nothing else', () => {
  const random = new Random(2);
  const outcomes = { read: 0, refused: 0 };
  for (let round = 0; round < 20_000; round++) {
    const whole = encodePacket(PACKETS[round % PACKETS.length], false);
    const damaged = whole.subarray(
      0,
      random.below(4) ? undefined : HEADER.bytes + random.below(whole.length - HEADER.bytes),
    );
    damaged.writeUInt32BE(damaged.length, HEADER.length);
    // The slot bitmap is most of a packet, and cannot be wrong.
    for (let left = random.below(4); left > 0; left--) {
      const at = random.below(3)
        ? HEADER.master + random.below(damaged.length - HEADER.master)
        : random.below(HEADER.slots);
      damaged[at] = [0, 0xff, random.below(256)][random.below(3)];
    }
    try {
      outcomes.read += readAll([damaged]).length;
    } catch (error) {
      if (!(error instanceof MalformedPacket)) throw error;
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(2000);
});
