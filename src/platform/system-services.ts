import { randomBytes } from 'node:crypto';
import type { Services } from '../engine/host.ts';
import { SocketDialer } from './socket-dialer.ts';
import { systemTextFiles } from './text-files.ts';

export interface SystemServices extends Services {
  readonly dialer: SocketDialer;
}

/** One server's use of this machine. */
export function systemServices(): SystemServices {
  const heapBytes = (): number => process.memoryUsage().heapUsed;
  const usage = { residentBytes: process.memoryUsage.rss, heapBytes, cpuUs: process.cpuUsage };
  return {
    textFiles: systemTextFiles,
    dialer: new SocketDialer(),
    usage,
    randomBytes,
  };
}
