import { concatBytes, decodeLatin1, viewOf } from '../../protocol/bytes.ts';
import { PACKET_TYPES } from '../bus/packet.ts';
import { MalformedPacket } from './decode.ts';
import { HEADER, SIGNATURE } from './layout.ts';

/** Enough to know a packet's type and length. */
const PREFIX_BYTES = HEADER.rumorCount;
/** Gossip about 65,535 nodes fits in this. */
const MAX_PACKET_BYTES = 8 * 2 ** 20;
/** A channel and a message of 512 MB each. */
const MAX_PAYLOAD_PACKET_BYTES = 2 ** 30 + MAX_PACKET_BYTES;
const PAYLOAD_TYPES = (['publish', 'publishshard', 'module'] as const).map((type) => PACKET_TYPES.indexOf(type));

/** Cuts a link's bytes into packets. It holds only what has arrived, whatever length a packet claims. */
export class Framer {
  heldBytes = 0;
  #chunks: Uint8Array[] = [];
  #wantedBytes: number = PREFIX_BYTES;

  /** Keeps the bytes. */
  add(bytes: Uint8Array): void {
    this.#chunks.push(bytes);
    this.heldBytes += bytes.length;
  }

  /** The next packet, if it is whole. Throws a MalformedPacket if what follows is none. */
  next(): Uint8Array | undefined {
    if (this.heldBytes < this.#wantedBytes) return undefined;
    const bytes = this.#chunks.length === 1 ? this.#chunks[0] : concatBytes(this.#chunks);
    const length = packetLength(bytes);
    const isWhole = bytes.length >= length;
    const rest = isWhole ? bytes.subarray(length) : bytes;
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.heldBytes = rest.length;
    this.#wantedBytes = isWhole ? PREFIX_BYTES : length;
    return isWhole ? bytes.subarray(0, length) : undefined;
  }
}

function packetLength(bytes: Uint8Array): number {
  const view = viewOf(bytes);
  if (decodeLatin1(bytes, 0, SIGNATURE.length) !== SIGNATURE) throw new MalformedPacket('wrong signature');
  const length = view.getUint32(HEADER.length);
  const limit = PAYLOAD_TYPES.includes(view.getUint16(HEADER.type)) ? MAX_PAYLOAD_PACKET_BYTES : MAX_PACKET_BYTES;
  if (length < HEADER.bytes || length > limit) throw new MalformedPacket(`impossible length ${length}`);
  return length;
}
