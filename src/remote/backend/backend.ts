// All that the web interface knows of the outside. `DirectBackend` does the work, in the UI's server or in the page
// itself, and the page's `HttpBackend` reaches one in the UI's server.
import type { RespValue } from '../../protocol/reply-parser.ts';
import type { SlotRange } from '../../protocol/slots.ts';
import type { Report, ReportOptions } from '../analysis/report.ts';

/** A command's words as latin1, one character a byte, so that any key or value fits. */
export type Words = readonly string[];

export interface NodeFacts {
  /** As `host:port`. Requests name a node by it. */
  readonly address: string;
  /** Other addresses by which its peers know it. */
  readonly aliases: readonly string[];
  readonly role: 'master' | 'replica' | 'sentinel';
  /** Why it does not answer. Its other facts are then the last that were known. */
  readonly problem?: string;
  /** What its peers or it itself say is amiss, such as 'suspected', 'failed' or 'loading'. */
  readonly warning?: string;
  /** The master that a replica follows, or that a sentinel names. */
  readonly master?: string;
  /** Of a replica: whether it is connected to its master, and how far behind it is. */
  readonly isLinked?: boolean;
  readonly lagBytes?: number;
  readonly slots: readonly SlotRange[];
  /** The slots that it is handing to other nodes. */
  readonly moves: readonly { readonly slot: number; readonly to: string }[];
  /** For each database that has keys. */
  readonly keys: Readonly<Record<number, number>>;
  readonly memoryBytes: number;
  /** Such as 'Redis 7.0.15'. Empty if it has never said. */
  readonly product: string;
}

export interface Survey {
  /** What the page calls the server. It holds no password. */
  readonly name: string;
  readonly isReadOnly: boolean;
  /** The database to show first. */
  readonly db: number;
  readonly isCluster: boolean;
  readonly nodes: readonly NodeFacts[];
  /** The nodes that hold the keys: a cluster's masters, or else one server. */
  readonly keyHolders: readonly string[];
}

export interface RunRequest {
  readonly node: string;
  readonly db: number;
  /** They are sent together, with no other request's commands between them. */
  readonly commands: readonly Words[];
  /** Requests with the same session have a connection to themselves, on which they may block or keep state. */
  readonly session?: string;
  /** Fails the request if the session's connection has been lost, since its commands belong to a transaction. */
  readonly mustResume?: boolean;
}

export interface FeedRequest {
  readonly nodes: readonly string[];
  /** MONITOR, or one of the SUBSCRIBE commands. */
  readonly command: Words;
}

export interface FeedBatch {
  readonly items: readonly { readonly node: string; readonly reply: RespValue }[];
  /** How many more came, too fast to be passed on. */
  readonly skipped: number;
}

export interface InspectRequest {
  readonly nodes: readonly string[];
  readonly options: ReportOptions;
}

export interface InspectProgress {
  /** From 0 to 1. */
  readonly share: number;
  readonly keys: number;
}

/** A method rejects if a node cannot be reached, or once its signal is aborted. An error reply is a reply. */
export interface Backend {
  /** Looks at every node as it is now. */
  survey(): Promise<Survey>;
  run(request: RunRequest, signal?: AbortSignal): Promise<RespValue[]>;
  /** Goes on until it rejects, which it also does if the command is refused. */
  feed(request: FeedRequest, listener: (batch: FeedBatch) => void, signal: AbortSignal): Promise<void>;
  inspect(request: InspectRequest, listener: (progress: InspectProgress) => void, signal: AbortSignal): Promise<Report>;
}

/** Whether a command answers with a stream of messages, and so needs `feed`. */
export function startsFeed([name = '']: Words): boolean {
  return /^(monitor|[ps]?subscribe)$/i.test(name);
}
