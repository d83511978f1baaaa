import type { SlotRange } from '../../protocol/slots.ts';

/** By their number on the wire, and named as CLUSTER INFO names them. */
export const PACKET_TYPES = [
  ...['ping', 'pong', 'meet', 'fail', 'publish', 'auth-req', 'auth-ack', 'update', 'mfstart', 'module'],
  'publishshard',
] as const;

export type PacketType = (typeof PACKET_TYPES)[number];

/** The bits that describe a node on the wire. */
export const NodeFlag = {
  MASTER: 1,
  REPLICA: 2,
  SUSPECTED: 4,
  FAILED: 8,
  MYSELF: 16,
  HANDSHAKE: 32,
  NO_ADDRESS: 64,
  NO_FAILOVER: 512,
} as const;

/** Where a node is. A port that it does not have is 0. */
export interface Address {
  readonly ip: string;
  readonly tcpPort: number;
  readonly tlsPort: number;
  readonly busPort: number;
}

/** What every packet says about its sender. A replica gives its master's slots and config epoch. */
export interface Header {
  readonly senderId: string;
  /** The IP address is empty unless the sender was told to announce one. */
  readonly address: Address;
  readonly flags: number;
  readonly masterId: string | undefined;
  readonly currentEpoch: bigint;
  readonly configEpoch: bigint;
  readonly replicationOffset: number;
  readonly slots: readonly SlotRange[];
  readonly isClusterUp: boolean;
  /** A master has stopped its writes for a manual failover, so its offset is final. */
  readonly isPaused: boolean;
  /** A request for votes is part of a manual failover, so the master need not have failed. */
  readonly isManual: boolean;
  readonly takesExtensions: boolean;
}

/** What the sender believes about a third node. */
export interface Rumor {
  readonly id: string;
  readonly address: Address;
  readonly flags: number;
  readonly pingSentSeconds: number;
  readonly pongReceivedSeconds: number;
}

export interface Extensions {
  hostname: string;
  humanName: string;
  shardId: string | undefined;
  readonly forgotten: { readonly id: string; readonly ttlSeconds: number }[];
}

export interface Heartbeat {
  readonly type: 'ping' | 'pong' | 'meet';
  readonly gossip: readonly Rumor[];
  readonly extensions: Extensions;
}

export interface SlotUpdate {
  readonly type: 'update';
  readonly nodeId: string;
  readonly configEpoch: bigint;
  readonly slots: readonly SlotRange[];
}

export interface Publication {
  readonly type: 'publish' | 'publishshard';
  readonly channel: Uint8Array;
  readonly message: Uint8Array;
}

export type Body =
  | Heartbeat
  | SlotUpdate
  | Publication
  | { readonly type: 'fail'; readonly nodeId: string }
  | { readonly type: 'auth-req' | 'auth-ack' | 'mfstart' | 'module' };

export interface Packet {
  readonly header: Header;
  readonly body: Body;
}

export function isHeartbeat(body: Body): body is Heartbeat {
  return body.type === 'ping' || body.type === 'pong' || body.type === 'meet';
}

export function isPublication(body: Body): body is Publication {
  return body.type === 'publish' || body.type === 'publishshard';
}

export function noExtensions(): Extensions {
  return { hostname: '', humanName: '', shardId: undefined, forgotten: [] };
}
