import { execFile } from 'node:child_process';
import type { Config } from '../engine/config/config.ts';
import type { Log } from '../engine/host.ts';
import { supervised } from '../server/process-settings.ts';

export type Supervisor = 'upstart' | 'systemd' | 'no';

/** The init system that `supervised` names, if it really started this process. */
export function findSupervisor(config: Config): Supervisor {
  const mode = config.of(supervised).value;
  if ((mode === 'upstart' || mode === 'auto') && process.env.UPSTART_JOB) return 'upstart';
  if ((mode === 'systemd' || mode === 'auto') && process.env.NOTIFY_SOCKET) return 'systemd';
  return 'no';
}

export function announceReady(supervisor: Supervisor, log: Log): void {
  if (supervisor === 'upstart') process.kill(process.pid, 'SIGSTOP');
  if (supervisor !== 'systemd') return;
  // systemd listens on a Unix datagram socket, which Node cannot write to.
  execFile('systemd-notify', ['--ready', `--pid=${process.pid}`], (error) => {
    if (error) log('warning', `Failed to notify systemd: ${error.message}`);
  });
}
