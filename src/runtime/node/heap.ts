import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** What the JavaScript heap holds, garbage included, and the size at which the runtime gives up. */
export function heapUsage(): { usedBytes: number; limitBytes: number } {
  const statistics = getHeapStatistics();
  return { usedBytes: statistics.used_heap_size, limitBytes: statistics.heap_size_limit };
}

export function collectGarbage(): void {
  if (globalThis.gc) return void globalThis.gc();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  setFlagsFromString('--no-expose-gc');
}
