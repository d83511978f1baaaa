import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { CpuTime, Services } from '../engine/host.ts';
import { SocketDialer } from './socket-dialer.ts';
import { systemTextFiles } from './text-files.ts';

export interface SystemServices extends Services {
  readonly dialer: SocketDialer;
}

/** Linux counts CPU time in hundredths of a second. */
const CLOCK_TICK_US = 10_000;

/** Only Linux tells it. Deno would stop to ask its user for permission to read /proc. */
function threadCpuUs(): CpuTime | undefined {
  if (process.platform !== 'linux' || 'Deno' in globalThis) return undefined;
  try {
    const stat = readFileSync('/proc/thread-self/stat', 'latin1');
    // The program's name may hold spaces, so fields are counted from the bracket that ends it.
    const [user, system] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12).map(Number);
    return { user: user * CLOCK_TICK_US, system: system * CLOCK_TICK_US };
  } catch {
    return undefined;
  }
}

/** One server's use of this machine. */
export function systemServices(): SystemServices {
  const heapBytes = (): number => process.memoryUsage().heapUsed;
  const usage = { residentBytes: process.memoryUsage.rss, heapBytes, cpuUs: process.cpuUsage, threadCpuUs };
  return {
    textFiles: systemTextFiles,
    dialer: new SocketDialer(),
    usage,
    randomBytes,
  };
}
