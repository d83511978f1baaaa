import type { ProcessFacts } from '../node/process.ts';

/** A page is told none of this. */
export const PROCESS: ProcessFacts = {
  id: 1,
  executable: '',
  systemName: 'Browser',
  systemMemoryBytes: 0,
  pointerBits: 64,
  multiplexer: 'none',
  nodeVersion: undefined,
};
