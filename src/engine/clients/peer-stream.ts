import type { Block } from '../../protocol/block.ts';

/** Replication's part in a connection to a master or from a replica, which carries a stream instead of replies. */
export interface PeerStream {
  /** Output that waits outside the connection. Only this counts towards the output limit. */
  readonly pendingBytes: number;
  /** A hard limit below this is raised to it. */
  readonly allowedBytes: number;
  /** A request has been parsed from these borrowed bytes, and is about to be dispatched. */
  frameRead(block: Block, start: number, end: number): void;
  /** A request has run, been queued, or been refused or put off. */
  commandEnded(): void;
  /** It is the connection's turn in the send queue. */
  send(): void;
  closed(): void;
}
