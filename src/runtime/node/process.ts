import { machine, release, totalmem, type } from 'node:os';

/** What INFO and the log tell of the process. */
export interface ProcessFacts {
  readonly id: number;
  readonly executable: string;
  readonly systemName: string;
  readonly systemMemoryBytes: number;
  readonly pointerBits: number;
  readonly multiplexer: string;
  readonly nodeVersion: string | undefined;
}

export const PROCESS: ProcessFacts = {
  id: process.pid,
  executable: process.argv[1] ?? process.execPath,
  systemName: `${type()} ${release()} ${machine()}`,
  systemMemoryBytes: totalmem(),
  pointerBits: /64|s390x/.test(process.arch) ? 64 : 32,
  multiplexer: 'libuv',
  nodeVersion: process.versions.node,
};
