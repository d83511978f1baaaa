import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { systemHeap } from '../platform/system-heap.ts';

/** The executable owns its process, so it collects garbage before it refuses a command for lack of heap. */
export function collectBeforeRefusing(): void {
  let collect: (() => void) | undefined = globalThis.gc;
  systemHeap.collect = () => {
    if (!collect) setFlagsFromString('--expose-gc');
    collect ??= runInNewContext('gc') as () => void;
    collect();
  };
}
