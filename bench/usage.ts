import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readInfo } from '../test/support/replies.ts';
import type { Target } from './case.ts';

/** All the CPU time of the server so far: every thread, and the children that Redis forks to save. */
export async function cpuSeconds({ connection }: Target): Promise<number> {
  return cpuSecondsIn(await readInfo(connection, 'cpu'));
}

export function cpuSecondsIn(info: Record<string, string>): number {
  const own = Number(info.used_cpu_user) + Number(info.used_cpu_sys);
  if (Number.isNaN(own)) throw new Error('INFO cpu lacks used_cpu_user or used_cpu_sys');
  return own + Number(info.used_cpu_user_children ?? 0) + Number(info.used_cpu_sys_children ?? 0);
}

/** The CPU time so far of the main thread, which runs the commands. Only Linux tells. */
export function commandThreadNs({ server: { pid } }: Target): number | undefined {
  if (process.platform !== 'linux') return undefined;
  return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, 'utf8'), 10);
}

/** Resident memory by the system's account rather than the server's. */
export function residentMb({ server }: Target): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)], { encoding: 'utf8' })) / 1024;
}
