import type { Services } from '../engine/host.ts';
import type { Programs } from '../engine/programs.ts';

/** What a sentinel uses of its machine. */
export interface SentinelServices extends Services {
  readonly programs: Programs;
  /** Ends the process at once, as a crash would. */
  halt(exitCode: number): void;
}
