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
  /** Bytes written that the system has not taken yet. */
  readonly unsentBytes: number;
  /** Sends the first `length` bytes. Returns true if it has kept the buffer, which the caller must then never reuse. */
  write(bytes: Buffer, length: number): boolean;
  /** Closes once everything is sent. */
  end(): void;
  /** Closes now. */
  destroy(): void;
}

/** Small files, taken whole and as latin1. A failure throws an Error whose message names only the cause. */
export interface TextFiles {
  read(path: string): string;
  /** All at once: after a crash the file has either its old contents or the new. */
  replace(path: string, contents: string): void;
}
