import { spawn } from 'node:child_process';
import { once } from 'node:events';

// Node cannot fork, so the executable starts itself again, detached, and hears over a channel how that went.

const DAEMON_MARK = 'RESPITE_DAEMON';

export function isDaemon(): boolean {
  return process.env[DAEMON_MARK] === '1' && process.send !== undefined;
}

/** Resolves to the exit code for this process, once the daemon is ready or has failed. */
export async function startDaemon(stdinText: string): Promise<number> {
  const daemon = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    env: { ...process.env, [DAEMON_MARK]: '1' },
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  daemon.stdin?.on('error', () => {}).end(stdinText, 'latin1');
  const [failure] = await Promise.race([
    once(daemon, 'message'),
    once(daemon, 'disconnect').then(() => ['The server ended while it was starting.']),
  ]);
  if (daemon.connected) daemon.disconnect();
  daemon.unref();
  if (failure) console.error(failure);
  return failure ? 1 : 0;
}

/** For the daemon: lets the command that started it return. */
export function reportStart(failure = ''): void {
  // The callback keeps a parent that has gone from being an error.
  if (isDaemon()) process.send?.(failure, undefined, undefined, () => {});
}
