import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RedisConnection } from '../../src/platform/redis-connection.ts';

/** A program that takes redis-server's arguments, with any arguments that must come before those. */
export type Executable = readonly [program: string, ...leadingArguments: string[]];

/** The built executable, which `npm test` builds first. */
export const RESPITE: Executable = [process.execPath, fileURLToPath(new URL('../../dist/cli.js', import.meta.url))];
/** Real Redis: the one on PATH, unless REDIS_SERVER names another. */
export const REDIS: Executable = [process.env.REDIS_SERVER ?? 'redis-server'];

export interface StartOptions {
  /** Directives as redis-server takes them. They override the defaults: loopback, and nothing saved. */
  args?: readonly string[];
  configFile?: string;
  /** A directory of the caller's, which is kept. Otherwise a temporary one is made and removed. */
  dir?: string;
  port?: number;
}

/** Vitest runs the tests that use sockets once with 1 and once with 2. */
export const IO_THREADS = process.env.TEST_IO_THREADS ?? '1';

const START_ATTEMPTS = 3;
const LOG_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 15_000;

export function startRespite(options?: StartOptions): Promise<ServerProcess> {
  return ServerProcess.start(RESPITE, options);
}

export function startRedis(options?: StartOptions): Promise<ServerProcess> {
  return ServerProcess.start(REDIS, options);
}

/** A loopback port that was free a moment ago. Given one, it rejects unless that one was. */
export async function freePort(wanted = 0): Promise<number> {
  const listener = createServer().listen(wanted, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

/** A running respite or Redis. */
export class ServerProcess {
  readonly executable: Executable;
  readonly port: number;
  readonly dir: string;
  /** Resolves to the exit code, or to null if a signal ended the process. */
  readonly exited: Promise<number | null>;
  /** All that it has written to stdout and stderr. */
  log = '';
  readonly #child: ChildProcess;
  readonly #ownsDir: boolean;
  readonly #connections: RedisConnection[] = [];

  private constructor(executable: Executable, port: number, { args = [], configFile, dir }: StartOptions) {
    const [program, ...leading] = executable;
    this.executable = executable;
    this.port = port;
    this.#ownsDir = dir === undefined;
    this.dir = dir ?? mkdtempSync(join(tmpdir(), 'respite-'));
    const place = ['--bind', '127.0.0.1', '--port', String(port), '--dir', this.dir];
    const defaults = configFile ? [configFile, ...place] : [...place, '--save', '', '--appendonly', 'no'];
    if (IO_THREADS !== '1' && leading.includes(RESPITE[1])) defaults.push('--io-threads', IO_THREADS);
    // Redis sorts text by the locale, which differs between machines.
    const env = { ...process.env, LC_ALL: 'C' };
    const child = spawn(program, [...leading, ...defaults, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    const record = (output: Buffer | Error): void => {
      this.log += output;
    };
    child.stdout.on('data', record);
    child.stderr.on('data', record);
    child.on('error', record);
    const killOrphan = (): boolean => child.kill('SIGKILL');
    process.on('exit', killOrphan);
    this.exited = new Promise((resolve) => child.on('close', resolve));
    this.exited.then(() => process.off('exit', killOrphan));
  }

  /** Starts a server and waits until it accepts connections. A failure carries the server's log. */
  static async start(executable: Executable, options: StartOptions = {}): Promise<ServerProcess> {
    for (let attempt = 1; ; attempt++) {
      const server = new ServerProcess(executable, options.port ?? (await freePort()), options);
      try {
        await server.waitForLog(/ready to accept|Sentinel ID is/i);
        return server;
      } catch (error) {
        await server.stop('SIGKILL');
        const lostPort = options.port === undefined && /already in use/i.test(server.log);
        if (!lostPort || attempt === START_ATTEMPTS) throw error;
      }
    }
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  /** Opens a connection, which is closed when the server is stopped. */
  async connect(): Promise<RedisConnection> {
    const connection = await RedisConnection.open({ port: this.port });
    this.#connections.push(connection);
    return connection;
  }

  async waitForLog(pattern: RegExp): Promise<void> {
    const signal = AbortSignal.timeout(LOG_TIMEOUT_MS);
    const ended = this.exited.then(() => false);
    while (!pattern.test(this.log)) {
      const grew = once(this.#child.stdout as NodeJS.ReadableStream, 'data', { signal }).catch(() => false);
      if (!(await Promise.race([grew, ended]))) throw new Error(`The server never logged ${pattern}:\n${this.log}`);
    }
  }

  /** Signals the server, waits for it to end, and returns its exit code. One that hangs is killed. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    for (const connection of this.#connections) connection.close();
    this.#child.kill(signal);
    const deadline = setTimeout(() => this.#child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    const code = await this.exited;
    clearTimeout(deadline);
    if (this.#ownsDir) rmSync(this.dir, { recursive: true, force: true });
    return code;
  }
}
