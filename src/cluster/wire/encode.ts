import { decodeLatin1, pooledBytes, viewOf, writeLatin1, zeroBytes } from '../../protocol/bytes.ts';
import {
  type Address,
  type Body,
  type Extensions,
  type Header,
  type Heartbeat,
  isHeartbeat,
  isPublication,
  PACKET_TYPES,
  type Packet,
} from '../bus/packet.ts';
import * as layout from './layout.ts';

const { EXTENSION, ExtensionType, HEADER, ID_BYTES, PacketFlag, PUBLISH, RUMOR, UPDATE } = layout;

type Extension = readonly [type: number, data: string];

export function packetBytes(body: Body): number {
  if (isPublication(body)) return HEADER.bytes + PUBLISH.data + body.channel.length + body.message.length;
  if (body.type === 'fail') return HEADER.bytes + ID_BYTES;
  if (body.type === 'update') return HEADER.bytes + UPDATE.bytes;
  if (!isHeartbeat(body)) return HEADER.bytes;
  const beforeExtensions = HEADER.bytes + body.gossip.length * RUMOR.bytes;
  return listExtensions(body.extensions).reduce((sum, [, data]) => sum + extensionBytes(data), beforeExtensions);
}

export function encodePacket({ header, body }: Packet, isTlsBus: boolean): Uint8Array {
  const bytes = pooledBytes(packetBytes(body)).fill(0);
  const view = viewOf(bytes);
  const at = HEADER.bytes;
  writeHeader(bytes, header, isTlsBus);
  view.setUint16(HEADER.type, PACKET_TYPES.indexOf(body.type));
  if (isHeartbeat(body)) {
    writeHeartbeat(bytes, body, isTlsBus);
  } else if (isPublication(body)) {
    view.setUint32(at, body.channel.length);
    view.setUint32(at + PUBLISH.messageLength, body.message.length);
    bytes.set(body.channel, at + PUBLISH.data);
    bytes.set(body.message, at + PUBLISH.data + body.channel.length);
  } else if (body.type === 'fail') {
    writeLatin1(bytes, body.nodeId, at);
  } else if (body.type === 'update') {
    writeUint64(bytes, at, body.configEpoch);
    writeLatin1(bytes, body.nodeId, at + UPDATE.node);
    layout.writeBitmap(bytes, at + UPDATE.slots, body.slots);
  }
  return bytes;
}

function writeHeader(bytes: Uint8Array, header: Header, isTlsBus: boolean): void {
  const view = viewOf(bytes);
  writeLatin1(bytes, layout.SIGNATURE, 0);
  view.setUint32(HEADER.length, bytes.length);
  view.setUint16(HEADER.version, layout.VERSION);
  writeUint64(bytes, HEADER.currentEpoch, header.currentEpoch);
  writeUint64(bytes, HEADER.configEpoch, header.configEpoch);
  writeUint64(bytes, HEADER.offset, BigInt(header.replicationOffset));
  writeLatin1(bytes, header.senderId, HEADER.sender);
  layout.writeBitmap(bytes, HEADER.slots, header.slots);
  writeLatin1(bytes, header.masterId ?? '', HEADER.master);
  writeAddress(bytes, 0, HEADER, header.address, isTlsBus);
  view.setUint16(HEADER.flags, header.flags);
  bytes[HEADER.state] = header.isClusterUp ? 0 : 1;
  bytes[HEADER.packetFlags] =
    (header.isPaused ? PacketFlag.PAUSED : 0) |
    (header.isManual ? PacketFlag.MANUAL : 0) |
    (header.takesExtensions ? PacketFlag.EXTENSIONS : 0);
}

function writeHeartbeat(bytes: Uint8Array, { gossip, extensions }: Heartbeat, isTlsBus: boolean): void {
  const view = viewOf(bytes);
  let at = HEADER.bytes;
  view.setUint16(HEADER.rumorCount, gossip.length);
  for (const rumor of gossip) {
    writeLatin1(bytes, rumor.id, at);
    view.setUint32(at + RUMOR.pingSent, rumor.pingSentSeconds >>> 0);
    view.setUint32(at + RUMOR.pongReceived, rumor.pongReceivedSeconds >>> 0);
    writeAddress(bytes, at, RUMOR, rumor.address, isTlsBus);
    view.setUint16(at + RUMOR.flags, rumor.flags);
    at += RUMOR.bytes;
  }
  const list = listExtensions(extensions);
  view.setUint16(HEADER.extensionCount, list.length);
  for (const [type, data] of list) {
    view.setUint32(at, extensionBytes(data));
    view.setUint16(at + EXTENSION.type, type);
    writeLatin1(bytes, data, at + EXTENSION.data);
    at += extensionBytes(data);
  }
}

function writeAddress(
  bytes: Uint8Array,
  at: number,
  fields: typeof HEADER | typeof RUMOR,
  { ip, tcpPort, tlsPort, busPort }: Address,
  isTlsBus: boolean,
): void {
  const view = viewOf(bytes);
  writeLatin1(bytes, ip.slice(0, layout.IP_BYTES - 1), at + fields.ip);
  view.setUint16(at + fields.port, isTlsBus ? tlsPort : tcpPort);
  view.setUint16(at + fields.otherPort, isTlsBus ? tcpPort : tlsPort);
  view.setUint16(at + fields.busPort, busPort);
}

function listExtensions({ hostname, humanName, shardId, forgotten }: Extensions): Extension[] {
  const list: Extension[] = [];
  if (hostname) list.push([ExtensionType.HOSTNAME, `${hostname}\0`]);
  if (humanName) list.push([ExtensionType.HUMAN_NAME, `${humanName}\0`]);
  for (const { id, ttlSeconds } of forgotten) {
    const ttl = zeroBytes(8);
    writeUint64(ttl, 0, BigInt(ttlSeconds));
    list.push([ExtensionType.FORGOTTEN, id + decodeLatin1(ttl)]);
  }
  if (shardId) list.push([ExtensionType.SHARD_ID, shardId]);
  return list;
}

function extensionBytes(data: string): number {
  return EXTENSION.data + Math.ceil(data.length / EXTENSION.alignment) * EXTENSION.alignment;
}

function writeUint64(bytes: Uint8Array, at: number, value: bigint): void {
  viewOf(bytes).setBigUint64(at, value);
}
