import { decodeLatin1, viewOf } from '../../protocol/bytes.ts';
import { isHostname, isHumanName, isNodeId, MAX_HOSTNAME_CHARS } from '../bus/names.ts';
import {
  type Address,
  type Body,
  type Extensions,
  type Header,
  type Heartbeat,
  noExtensions,
  PACKET_TYPES,
  type Packet,
  type PacketType,
  type Rumor,
} from '../bus/packet.ts';
import * as layout from './layout.ts';

const { EXTENSION, ExtensionType, HEADER, ID_BYTES, PacketFlag, PUBLISH, RUMOR, UPDATE } = layout;

export class MalformedPacket extends Error {}

/**
 * Reads a whole packet, at least a header long. One of a later version or an unknown type gives undefined.
 * A publication borrows the bytes.
 */
export function decodePacket(bytes: Uint8Array, isTlsBus: boolean): Packet | undefined {
  const view = viewOf(bytes);
  const type: PacketType | undefined = PACKET_TYPES[view.getUint16(HEADER.type)];
  if (view.getUint16(HEADER.version) !== layout.VERSION || !type) return undefined;
  return { header: readHeader(bytes, isTlsBus), body: readBody(bytes, type, isTlsBus) };
}

function readHeader(bytes: Uint8Array, isTlsBus: boolean): Header {
  const view = viewOf(bytes);
  const packetFlags = bytes[HEADER.packetFlags];
  return {
    senderId: readId(bytes, HEADER.sender),
    address: readAddress(bytes, 0, HEADER, isTlsBus),
    flags: view.getUint16(HEADER.flags),
    masterId: bytes[HEADER.master] === 0 ? undefined : readId(bytes, HEADER.master),
    currentEpoch: view.getBigUint64(HEADER.currentEpoch),
    configEpoch: view.getBigUint64(HEADER.configEpoch),
    replicationOffset: readCount(bytes, HEADER.offset),
    slots: layout.readBitmap(bytes, HEADER.slots),
    isClusterUp: bytes[HEADER.state] === 0,
    isPaused: (packetFlags & PacketFlag.PAUSED) !== 0,
    isManual: (packetFlags & PacketFlag.MANUAL) !== 0,
    takesExtensions: (packetFlags & PacketFlag.EXTENSIONS) !== 0,
  };
}

function readBody(bytes: Uint8Array, type: PacketType, isTlsBus: boolean): Body {
  const view = viewOf(bytes);
  const at = HEADER.bytes;
  switch (type) {
    case 'ping':
    case 'pong':
    case 'meet':
      return readHeartbeat(bytes, type, isTlsBus);
    case 'publish':
    case 'publishshard': {
      requireRoom(bytes, at + PUBLISH.data);
      const messageAt = at + PUBLISH.data + view.getUint32(at);
      requireEnd(bytes, messageAt + view.getUint32(at + PUBLISH.messageLength));
      return { type, channel: bytes.subarray(at + PUBLISH.data, messageAt), message: bytes.subarray(messageAt) };
    }
    case 'fail':
      requireEnd(bytes, at + ID_BYTES);
      return { type, nodeId: readId(bytes, at) };
    case 'update': {
      requireEnd(bytes, at + UPDATE.bytes);
      const slots = layout.readBitmap(bytes, at + UPDATE.slots);
      return { type, configEpoch: view.getBigUint64(at), nodeId: readId(bytes, at + UPDATE.node), slots };
    }
    case 'module':
      return { type };
    default:
      requireEnd(bytes, at);
      return { type };
  }
}

function readHeartbeat(bytes: Uint8Array, type: Heartbeat['type'], isTlsBus: boolean): Heartbeat {
  const view = viewOf(bytes);
  const gossip: Rumor[] = [];
  let at: number = HEADER.bytes;
  for (let left = view.getUint16(HEADER.rumorCount); left > 0; left--, at += RUMOR.bytes) {
    requireRoom(bytes, at + RUMOR.bytes);
    gossip.push({
      id: readId(bytes, at),
      address: readAddress(bytes, at, RUMOR, isTlsBus),
      flags: view.getUint16(at + RUMOR.flags),
      pingSentSeconds: view.getUint32(at + RUMOR.pingSent),
      pongReceivedSeconds: view.getUint32(at + RUMOR.pongReceived),
    });
  }
  const extensions = noExtensions();
  const hasExtensions = (bytes[HEADER.packetFlags] & PacketFlag.EXTENSIONS) !== 0;
  for (let left = hasExtensions ? view.getUint16(HEADER.extensionCount) : 0; left > 0; left--) {
    requireRoom(bytes, at + EXTENSION.data);
    const length = view.getUint32(at);
    if (length === 0 || length % EXTENSION.alignment !== 0) throw new MalformedPacket('an extension is not padded');
    requireRoom(bytes, at + length);
    readExtension(view.getUint16(at + EXTENSION.type), bytes.subarray(at + EXTENSION.data, at + length), extensions);
    at += length;
  }
  requireEnd(bytes, at);
  return { type, gossip, extensions };
}

function readExtension(type: number, data: Uint8Array, extensions: Extensions): void {
  if (type === ExtensionType.HOSTNAME) {
    extensions.hostname = readText(data, 0, MAX_HOSTNAME_CHARS);
    if (!isHostname(extensions.hostname)) throw new MalformedPacket('invalid host name');
  } else if (type === ExtensionType.HUMAN_NAME) {
    // Redis lets a node choose a name that its own nodes.conf could not hold.
    const name = readText(data, 0, MAX_HOSTNAME_CHARS);
    extensions.humanName = isHumanName(name) ? name : '';
  } else if (type === ExtensionType.FORGOTTEN) {
    requireRoom(data, ID_BYTES + 8);
    extensions.forgotten.push({ id: readId(data, 0), ttlSeconds: readCount(data, ID_BYTES) });
  } else if (type === ExtensionType.SHARD_ID) {
    extensions.shardId = readId(data, 0);
  }
}

function readAddress(bytes: Uint8Array, at: number, fields: typeof HEADER | typeof RUMOR, isTlsBus: boolean): Address {
  const view = viewOf(bytes);
  const port = view.getUint16(at + fields.port);
  const otherPort = view.getUint16(at + fields.otherPort);
  return {
    ip: readText(bytes, at + fields.ip, layout.IP_BYTES),
    tcpPort: isTlsBus ? otherPort : port,
    tlsPort: isTlsBus ? port : otherPort,
    busPort: view.getUint16(at + fields.busPort),
  };
}

function readText(bytes: Uint8Array, at: number, maxLength: number): string {
  let end = at;
  while (end < at + maxLength && bytes[end] > 0) end++;
  return decodeLatin1(bytes, at, end);
}

function readId(bytes: Uint8Array, at: number): string {
  const id = decodeLatin1(bytes, at, at + ID_BYTES);
  if (!isNodeId(id)) throw new MalformedPacket('invalid node ID');
  return id;
}

function readCount(bytes: Uint8Array, at: number): number {
  return Math.max(0, Math.min(Number(viewOf(bytes).getBigInt64(at)), Number.MAX_SAFE_INTEGER));
}

function requireRoom(bytes: Uint8Array, end: number): void {
  if (bytes.length < end) throw new MalformedPacket('it is shorter than its contents');
}

function requireEnd(bytes: Uint8Array, end: number): void {
  requireRoom(bytes, end);
  if (bytes.length > end) throw new MalformedPacket('it is longer than its contents');
}
