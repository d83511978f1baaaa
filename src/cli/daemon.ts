import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

// Node cannot fork, so the executable starts itself again, detached, and hears over a channel how that went.

const DAEMON_MARK = 'RESPITE_DAEMON';
/** The mark of a server that stops when its channel closes, so also when its parent is killed. */
const ATTACHED = 'attached';

/** A server in a process of its own, which lasts no longer than this one. */
export interface AttachedServer {
  /** Resolves once it is ready, or to why it will never be. */
  readonly started: Promise<string>;
  /** Resolves once it has ended, and to how unless that was clean. */
  readonly ended: Promise<string | undefined>;
  stop(): void;
  kill(): void;
}

export function isDaemon(): boolean {
  return process.env[DAEMON_MARK] !== undefined && process.send !== undefined;
}

function spawnServer(args: readonly string[], mark: string, stdinText = ''): ChildProcess {
  const server = spawn(process.execPath, [...process.execArgv, process.argv[1], ...args], {
    detached: true,
    env: { ...process.env, [DAEMON_MARK]: mark },
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  server.stdin?.on('error', () => {}).end(stdinText, 'latin1');
  return server;
}

async function startFailureOf(server: ChildProcess): Promise<string> {
  const [failure] = await Promise.race([
    once(server, 'message'),
    once(server, 'disconnect').then(() => ['The server ended while it was starting.']),
  ]);
  return failure;
}

export function startAttached(args: readonly string[]): AttachedServer {
  const server = spawnServer(args, ATTACHED);
  return {
    started: startFailureOf(server),
    ended: once(server, 'exit').then(
      ([code, signal]) => (code === 0 ? undefined : (signal ?? `exit code ${code}`)),
      (error: Error) => error.message,
    ),
    stop() {
      if (server.connected) server.disconnect();
    },
    kill: () => server.kill('SIGKILL'),
  };
}

/** For an attached server, once it has started. */
export function followParent(): void {
  if (process.env[DAEMON_MARK] !== ATTACHED || !isDaemon()) return;
  const stop = (): boolean => process.emit('SIGTERM', 'SIGTERM');
  if (process.connected) process.once('disconnect', stop).channel?.unref();
  else stop();
}

/** Resolves to the exit code for this process, once the daemon is ready or has failed. */
export async function startDaemon(stdinText: string): Promise<number> {
  const daemon = spawnServer(process.argv.slice(2), '1', stdinText);
  const failure = await startFailureOf(daemon);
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
