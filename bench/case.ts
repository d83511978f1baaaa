import type { RedisConnection } from '../src/platform/redis-connection.ts';
import type { ServerProcess } from '../test/support/server-process.ts';

/** One of the servers, as a case sees it. */
export interface Target {
  server: ServerProcess;
  /** Starts another server of the same program, which ends with the case. */
  startPeer(args: readonly string[]): Promise<ServerProcess>;
  connection: RedisConnection;
  /** A count of keys or requests, made smaller under --quick. */
  scaled(count: number): number;
}

export interface Figures {
  opsPerSecond?: number;
  cpuNsPerOp?: number;
  /** Of that, the share of the thread that runs commands. */
  commandThreadNsPerOp?: number;
  p99Ms?: number;
  p999Ms?: number;
  residentMb?: number;
  longestPauseMs?: number;
  hitPercent?: number;
  /** How many of the true nearest neighbours a search finds. */
  recallPercent?: number;
  /** By MEMORY USAGE. */
  bytesPerElement?: number;
  durationMs?: number;
  /** The peak, over the resident memory before. */
  addedMemoryPercent?: number;
}

interface Named {
  name: string;
  /** A command that older servers lack. Those are left out of the case. */
  needs?: string;
  /** Directives for every server. Persistence is off unless these turn it on. A function is asked for each. */
  serverArgs?: readonly string[] | (() => Promise<readonly string[]>);
}

/** What one round of load did. A figure given here is truer than what is measured around the round, and replaces it. */
export interface Load extends Figures {
  operations: number;
}

/** Load that is repeated: after a warm-up the servers take turns, and each figure is the median round's. */
export interface LoadCase extends Named {
  /** Runs before the warm-up, for a server that cannot take commands as it starts. */
  setUp?(target: Target): Promise<unknown>;
  /** Runs once after the warm-up, unmeasured. */
  prepare?(target: Target): Promise<unknown>;
  /** Runs before each round, unmeasured. */
  refill?(target: Target): Promise<unknown>;
  /** Drives one round, with redis-benchmark or with a client of its own. */
  load(target: Target): Promise<Load>;
}

/** Something measured once on a fresh server, while the others are not running. */
export interface SingleCase extends Named {
  measure(target: Target): Promise<Figures>;
}

/** Loads that a fresh server gets one after another, each once, with no warm-up and no other preparation. */
export interface SeriesCase extends Named {
  series: readonly LoadCase[];
}

export type Case = LoadCase | SingleCase | SeriesCase;
