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

export function encodePacket({ header, body }: Packet, isTlsBus: boolean): Buffer {
  const bytes = Buffer.allocUnsafe(packetBytes(body)).fill(0);
  const at = HEADER.bytes;
  writeHeader(bytes, header, isTlsBus);
  bytes.writeUInt16BE(PACKET_TYPES.indexOf(body.type), HEADER.type);
  if (isHeartbeat(body)) {
    writeHeartbeat(bytes, body, isTlsBus);
  } else if (isPublication(body)) {
    bytes.writeUInt32BE(body.channel.length, at);
    bytes.writeUInt32BE(body.message.length, at + PUBLISH.messageLength);
    bytes.set(body.channel, at + PUBLISH.data);
    bytes.set(body.message, at + PUBLISH.data + body.channel.length);
  } else if (body.type === 'fail') {
    bytes.write(body.nodeId, at, 'latin1');
  } else if (body.type === 'update') {
    writeUint64(bytes, at, body.configEpoch);
    bytes.write(body.nodeId, at + UPDATE.node, 'latin1');
    layout.writeBitmap(bytes, at + UPDATE.slots, body.slots);
  }
  return bytes;
}

function writeHeader(bytes: Buffer, header: Header, isTlsBus: boolean): void {
  bytes.write(layout.SIGNATURE, 0, 'latin1');
  bytes.writeUInt32BE(bytes.length, HEADER.length);
  bytes.writeUInt16BE(layout.VERSION, HEADER.version);
  writeUint64(bytes, HEADER.currentEpoch, header.currentEpoch);
  writeUint64(bytes, HEADER.configEpoch, header.configEpoch);
  writeUint64(bytes, HEADER.offset, BigInt(header.replicationOffset));
  bytes.write(header.senderId, HEADER.sender, 'latin1');
  layout.writeBitmap(bytes, HEADER.slots, header.slots);
  bytes.write(header.masterId ?? '', HEADER.master, 'latin1');
  writeAddress(bytes, 0, HEADER, header.address, isTlsBus);
  bytes.writeUInt16BE(header.flags, HEADER.flags);
  bytes[HEADER.state] = header.isClusterUp ? 0 : 1;
  bytes[HEADER.packetFlags] =
    (header.isPaused ? PacketFlag.PAUSED : 0) |
    (header.isManual ? PacketFlag.MANUAL : 0) |
    (header.takesExtensions ? PacketFlag.EXTENSIONS : 0);
}

function writeHeartbeat(bytes: Buffer, { gossip, extensions }: Heartbeat, isTlsBus: boolean): void {
  let at = HEADER.bytes;
  bytes.writeUInt16BE(gossip.length, HEADER.rumorCount);
  for (const rumor of gossip) {
    bytes.write(rumor.id, at, 'latin1');
    bytes.writeUInt32BE(rumor.pingSentSeconds >>> 0, at + RUMOR.pingSent);
    bytes.writeUInt32BE(rumor.pongReceivedSeconds >>> 0, at + RUMOR.pongReceived);
    writeAddress(bytes, at, RUMOR, rumor.address, isTlsBus);
    bytes.writeUInt16BE(rumor.flags, at + RUMOR.flags);
    at += RUMOR.bytes;
  }
  const list = listExtensions(extensions);
  bytes.writeUInt16BE(list.length, HEADER.extensionCount);
  for (const [type, data] of list) {
    bytes.writeUInt32BE(extensionBytes(data), at);
    bytes.writeUInt16BE(type, at + EXTENSION.type);
    bytes.write(data, at + EXTENSION.data, 'latin1');
    at += extensionBytes(data);
  }
}

function writeAddress(
  bytes: Buffer,
  at: number,
  fields: typeof HEADER | typeof RUMOR,
  { ip, tcpPort, tlsPort, busPort }: Address,
  isTlsBus: boolean,
): void {
  bytes.write(ip, at + fields.ip, layout.IP_BYTES - 1, 'latin1');
  bytes.writeUInt16BE(isTlsBus ? tlsPort : tcpPort, at + fields.port);
  bytes.writeUInt16BE(isTlsBus ? tcpPort : tlsPort, at + fields.otherPort);
  bytes.writeUInt16BE(busPort, at + fields.busPort);
}

function listExtensions({ hostname, humanName, shardId, forgotten }: Extensions): Extension[] {
  const list: Extension[] = [];
  if (hostname) list.push([ExtensionType.HOSTNAME, `${hostname}\0`]);
  if (humanName) list.push([ExtensionType.HUMAN_NAME, `${humanName}\0`]);
  for (const { id, ttlSeconds } of forgotten) {
    const ttl = Buffer.alloc(8);
    writeUint64(ttl, 0, BigInt(ttlSeconds));
    list.push([ExtensionType.FORGOTTEN, id + ttl.toString('latin1')]);
  }
  if (shardId) list.push([ExtensionType.SHARD_ID, shardId]);
  return list;
}

function extensionBytes(data: string): number {
  return EXTENSION.data + Math.ceil(data.length / EXTENSION.alignment) * EXTENSION.alignment;
}

function writeUint64(bytes: Buffer, at: number, value: bigint): void {
  bytes.writeBigUInt64BE(BigInt.asUintN(64, value), at);
}
