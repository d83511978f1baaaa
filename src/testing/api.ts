import type { CommandPart } from '../protocol/encode-command.ts';
import type { EmbeddedServer, ServerFile, ServerOptions } from '../server/embedding/api.ts';
import type { ReplyValue } from '../server/reply-value.ts';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** One server of a topology. It keeps its address and its files across restarts. */
export interface TestNode extends Address {
  readonly url: string;
  /** What it takes itself to be, or 'down' after a crash. */
  readonly role: 'master' | 'replica' | 'sentinel' | 'down';
  /** The running server, with its clock and faults. A restart makes a new one. */
  readonly server: EmbeddedServer;
  call(...command: CommandPart[]): Promise<ReplyValue>;
  /** Its files, whether it is running or down. */
  files(): Promise<ServerFile[]>;
  /** Stops at once, with no shutdown, and breaks all its connections. */
  crash(): Promise<void>;
  /** Starts again from its files, after crashing if it is running. */
  restart(): Promise<void>;
  /** Cuts it and these companions off from the other nodes. Clients still reach it. */
  partition(...companions: TestNode[]): void;
  /** Joins it to the nodes that are not partitioned. What was sent meanwhile arrives late. */
  heal(): void;
}

export interface TopologyOptions extends Pick<ServerOptions, 'config'> {
  /** Takes each line of every node's log, which starts with the node's port. */
  readonly log?: (line: string) => void;
}

export interface Topology extends AsyncDisposable {
  readonly nodes: readonly TestNode[];
  /** The replicas that are running and not partitioned. */
  readonly replicas: TestNode[];
  /** What a client is to be given: a cluster's nodes, or the sentinels. */
  readonly addresses: Address[];
  /**
   * Resolves once the nodes that are running and not partitioned agree on working masters among them, and their
   * replicas are in sync. Rejects with what is missing after `timeoutMs`, by default 10 seconds.
   */
  settled(timeoutMs?: number): Promise<void>;
  /** Ends all partitions. */
  heal(): void;
  /** Stops every node and removes its files. */
  close(): Promise<void>;
}

export interface ClusterOptions extends TopologyOptions {
  /** By default 3, the fewest that can fail over. */
  readonly masters?: number;
  /** For each master. By default none. */
  readonly replicas?: number;
}

export interface TestCluster extends Topology {
  /** The masters that are running and not partitioned. */
  readonly masters: TestNode[];
  /** The node that owns a key's slot, as far as the others know. */
  masterOf(key: string | Uint8Array): TestNode;
}

export interface SentinelOptions extends TopologyOptions {
  /** The master's name. By default 'mymaster'. */
  readonly name?: string;
  /** By default 2. */
  readonly replicas?: number;
  /** By default 3. */
  readonly sentinels?: number;
  /** By default a majority of the sentinels. */
  readonly quorum?: number;
  /** By default 500. */
  readonly downAfterMs?: number;
}

export interface TestSentinel extends Topology {
  readonly name: string;
  /** The node that the sentinels name. */
  readonly master: TestNode;
  readonly sentinels: readonly TestNode[];
}
