import type { Log } from '../../engine/host.ts';
import type { Random } from '../../structures/random.ts';
import type { Link } from './links.ts';
import type { Address, Packet, Publication } from './packet.ts';

// What the bus needs from outside. A server implements these, and so does a simulation of bare state machines.

/** The `cluster-*` settings that the bus follows. */
export class BusSettings {
  nodeTimeoutMs = 15_000;
  /** 0 stands for half the node timeout. */
  pingIntervalMs = 0;
  /** Time for the news of a failure to reach the voters, and as much again at random to keep replicas apart. */
  electionDelayMs = 500;
  manualFailoverTimeoutMs = 5000;
  banSeconds = 60;
  requiresFullCoverage = true;
  allowsReplicaMigration = true;
  migrationBarrier = 1;
  replicaValidityFactor = 10;
  /** How often a master pings its replicas, for which long their link may be silent. */
  replicaPingPeriodSeconds = 10;
  /** 0 for no limit. */
  maxUnsentBytes = 0;
  /** Empty if others are to use the address that they see. */
  announcedIp = '';
}

/** One connection, which carries whole packets. */
export interface Wire {
  /** The IP addresses of its ends, once it is connected. */
  readonly localIp: string;
  readonly remoteIp: string;
  readonly unsentBytes: number;
  /** The packet must not leave before the next `Bus.settle` has returned. */
  send(packet: Packet): void;
  close(): void;
}

/** The data that this node serves, and its replication. */
export interface Dataset {
  /** How much of its master's stream a replica has applied, or how much a master has produced. */
  readonly replicationOffset: number;
  /** How long a replica has not heard from its master; infinite if it has never had its data. */
  readonly masterSilenceMs: number;
  /** The data of another shard counts for nothing in this one. */
  follow(master: Address, isNewShard: boolean): void;
  stopFollowing(): void;
  pauseWrites(durationMs: number): void;
  resumeWrites(): void;
  /** Deletes the keys of a slot that another node has taken. */
  dropSlot(slot: number): void;
  deliver(publication: Publication): void;
}

export interface BusHost {
  readonly settings: BusSettings;
  readonly dataset: Dataset;
  readonly random: Random;
  readonly log: Log;
  /** Whole Unix milliseconds that never step back. */
  nowMs(): number;
  newId(): string;
  /** Starts to connect. What becomes of the link is told to the bus later. */
  dial(address: Address, link: Link): Wire;
  /** Makes the topology durable, or throws. */
  save(): void;
  /** Does the same before long, without keeping anything waiting. */
  saveSoon(): void;
}
