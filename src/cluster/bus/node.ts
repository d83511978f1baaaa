import type { SlotRange } from '../../protocol/slots.ts';
import type { Link } from './links.ts';
import { type Address, NodeFlag } from './packet.ts';

export const NO_ADDRESS: Address = { ip: '', tcpPort: 0, tlsPort: 0, busPort: 0 };

/** 'suspected' is this node's own opinion (PFAIL), and 'failed' that of a majority of masters (FAIL). */
export type Health = 'ok' | 'suspected' | 'failed';

/** A first contact with an address, whose node has a made-up ID until it answers. */
export interface Handshake {
  readonly startedAtMs: number;
  /** Whether the other side has yet to be asked to add this node. */
  readonly introduces: boolean;
}

/** What one node knows about another, or about itself. A time of 0 means never. */
export class ClusterNode {
  id: string;
  shardId: string;
  address: Address;
  hostname = '';
  humanName = '';
  isReplica = false;
  /** A replica's master, if that is known. */
  master: ClusterNode | undefined = undefined;
  replicas: readonly ClusterNode[] = [];
  /** A master that has had a replica, and so deserves one when it is left without. */
  wantsReplica = false;
  neverFailsOver = false;
  takesExtensions = false;
  configEpoch = 0n;
  replicationOffset = 0;
  slotCount = 0;
  /** Kept by the slot map. */
  cachedRanges: readonly SlotRange[] | undefined = undefined;
  handshake: Handshake | undefined = undefined;
  /** It has answered a MEET, and has yet to show that its own handshake with this node has succeeded. */
  mayNotKnowMe = false;
  /** Another node has answered at its address. */
  isLost = false;
  health: Health = 'ok';
  /** The masters that cannot reach it, and when each last said so. */
  failureReports: Map<ClusterNode, number> | undefined = undefined;
  outbound: Link | undefined = undefined;
  inbound: Link | undefined = undefined;
  /** A silent node is dialled less and less often, until it dials this one. */
  redialAtMs = 0;
  /** When the oldest ping that is still unanswered was sent. */
  pingSentAtMs = 0;
  pongReceivedAtMs = 0;
  heardAtMs = 0;
  failedAtMs = 0;

  constructor(id: string, address: Address) {
    this.id = id;
    this.shardId = id;
    this.address = address;
  }

  get isMaster(): boolean {
    return !this.isReplica && !this.handshake;
  }

  /** Masters with slots are the electorate. */
  get isVoter(): boolean {
    return this.slotCount > 0 && !this.isReplica;
  }

  /** The node whose slots and config epoch it goes by. */
  get shardMaster(): ClusterNode {
    return this.master ?? this;
  }

  get flags(): number {
    return (
      (this.handshake ? NodeFlag.HANDSHAKE : this.isReplica ? NodeFlag.REPLICA : NodeFlag.MASTER) |
      (this.health === 'suspected' ? NodeFlag.SUSPECTED : 0) |
      (this.health === 'failed' ? NodeFlag.FAILED : 0) |
      (this.isLost ? NodeFlag.NO_ADDRESS : 0) |
      (this.neverFailsOver ? NodeFlag.NO_FAILOVER : 0)
    );
  }

  /** As logs name it. */
  toString(): string {
    return `${this.id} (${this.humanName})`;
  }
}

export function isSameAddress(a: Address, b: Address): boolean {
  return a.ip === b.ip && a.tcpPort === b.tcpPort && a.tlsPort === b.tlsPort && a.busPort === b.busPort;
}
