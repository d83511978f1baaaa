// Times are milliseconds since the first process started.

export interface Span {
  readonly fromMs: number;
  /** Undefined while it lasts. */
  toMs?: number;
}

export interface ProcessLane extends Span {
  readonly name: string;
  readonly spans: (Span & { readonly kind: 'working' | 'paused' })[];
  /** The name of the error with which it ended. */
  error?: string;
}

/** The lock's key, as Redis held it at one moment. */
export interface LockSample {
  readonly atMs: number;
  readonly owner: string | undefined;
  readonly ttlMs: number;
}

export interface StoreWrite {
  readonly atMs: number;
  readonly writer: string;
  readonly token: number | undefined;
  readonly isAccepted: boolean;
}

export interface Timeline {
  nowMs: number;
  readonly processes: ProcessLane[];
  readonly lock: LockSample[];
  readonly writes: StoreWrite[];
}
