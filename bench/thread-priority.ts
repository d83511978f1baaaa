import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';

const NICENESS = 10;

/**
 * Puts the benchmark's other threads behind its main one. V8 compiles and collects on four at once, which on two
 * cores would keep the timing of a reply waiting for several time slices. Only Linux gives each thread a priority of its own.
 */
export function favourMainThread(): void {
  if (process.platform !== 'linux') return;
  try {
    const threads = readdirSync('/proc/self/task').map(Number);
    // In another namespace's /proc, the numbers would be those of other processes.
    if (!threads.includes(process.pid)) return;
    const priority = Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW);
    for (const thread of threads) if (thread !== process.pid) setPriority(thread, priority);
  } catch {
    // A sandbox may forbid it, and then only pauses are longer.
  }
}
