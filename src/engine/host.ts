// What the engine needs from outside. `platform/` implements these with Node; a test may bring its own.

/** Data time: TTLs, stream IDs, TIME and blocking timeouts. */
export interface Clock {
  /** Whole Unix milliseconds. */
  nowMs(): number;
  nowUs(): number;
}

/** Monotonic time and the event loop: work budgets, and timeouts that have nothing to do with the data. */
export interface Timer {
  /** Milliseconds, with a fraction, since any fixed moment. */
  nowMs(): number;
  /** Runs a task once this turn of the loop has done its I/O. */
  soon(task: () => void): void;
  /** The same, but only after the loop has looked at its sockets once more. */
  afterPoll?(task: () => void): void;
  /** Runs a task later, and returns what cancels it. It does not keep the process alive. */
  after(delayMs: number, task: () => void): () => void;
}

export type LogLevel = 'debug' | 'verbose' | 'notice' | 'warning';

export type Log = (level: LogLevel, message: string) => void;

/** One client's byte stream, seen from the engine. */
export interface Transport {
  readonly kind: 'tcp' | 'tls' | 'unix' | 'memory';
  /** As CLIENT LIST shows them. */
  readonly remoteAddress: string;
  readonly localAddress: string;
  readonly fd: number;
  /** Whether the peer is on this machine. */
  readonly isLocal: boolean;
  /** The number of the I/O thread that serves it, from 1. */
  readonly ioThread?: number;
  /** The names in the peer's certificate, if it showed one that is trusted. */
  readonly certificate?: Readonly<Record<'CN' | 'URI', readonly string[]>> | undefined;
  /** Whether it is a request in Upstash's REST protocol. */
  readonly isRest?: boolean;
  /** Bytes written that the system has not taken yet. */
  readonly unsentBytes: number;
  /** Sends the first `length` bytes. Returns true if it has kept the buffer, which then stays as it is until none are unsent. */
  write(bytes: Uint8Array, length: number): boolean;
  /** Lets the system hold back small writes in order to merge them, where it can. */
  mergeSmallWrites?(): void;
  /** Closes once everything is sent. */
  end(): void;
  /** Closes now. */
  destroy(): void;
}

/** Small files, taken whole and as latin1. A failure throws an Error whose message names only the cause. */
export interface TextFiles {
  read(path: string): string;
  /** All at once and durably: after a crash the file has either its old contents or the new. */
  replace(path: string, contents: string): void;
}

/** Where an outgoing connection goes. */
export interface Destination {
  /** An IP address or a host name. */
  readonly host: string;
  readonly port: number;
  readonly isTls: boolean;
}

/** What happens to a link. Nothing is told during `connect` itself, nor after the link's `destroy` or `end`. */
export interface LinkListener {
  connected?(): void;
  /** The bytes are the listener's to keep. */
  data(bytes: Uint8Array): void;
  /** Everything written has been taken by the system. */
  drained?(): void;
  /** The connection failed, or the peer or the network ended it. */
  closed(cause: string): void;
}

/** A connection with another server. What is written before it is made waits, and its addresses are known once it is. */
export interface Link extends Transport {
  /** The IP address of this end. */
  readonly localHost: string;
  /** Stops reading, so that the peer has to wait. */
  pause(): void;
  resume(): void;
}

/** Opens connections to other servers. They have no timeout of their own, and all end when the server closes. */
export interface Dialer {
  connect(destination: Destination, listener: LinkListener): Link;
  /** Looks up a host name, and tells its IP address later, or nothing if it has none. */
  resolve(host: string, done: (address: string | undefined) => void): void;
}

/** A port on which a feature is reached by other servers, at every address of `bind`. */
export interface PeerPort {
  /** A server that picks a free port for its clients picks one for this too, unless it is set. */
  readonly setting: { value: number };
  port(): number;
  isTls(): boolean;
  accept(link: Link): LinkListener;
}

/** The JavaScript heap, which the application and other servers use too. */
export interface HeapGauge {
  /** How much lasting objects can take before the process is ended. */
  readonly limitBytes: number;
  /** What is in use, with any garbage that has been neither collected nor noted. */
  usedBytes(): number;
  /** This much of it has just become garbage. */
  noteGarbage(bytes: number): void;
  /** Collects all garbage now. A host that does not own its process has none. */
  collect?: (() => void) | undefined;
}

export interface CpuTime {
  readonly system: number;
  readonly user: number;
}

/** What the whole process has taken of the machine. */
export interface ProcessUsage {
  residentBytes(): number;
  /** JavaScript's objects, with those that await the collector. */
  heapBytes(): number;
  cpuUs(): CpuTime;
  /** That of the server's own thread, on a system that tells it. */
  threadCpuUs?(): CpuTime | undefined;
}

/** What features use of the machine, besides the engine's own clock, timer and log. */
export interface Services {
  readonly textFiles: TextFiles;
  readonly dialer: Dialer;
  readonly usage: ProcessUsage;
  /** Unguessable bytes, for run IDs and the like. */
  randomBytes(count: number): Uint8Array;
}
