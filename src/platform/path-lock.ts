import { createHash, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, realpathSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { LockedError } from '../persistence/disk.ts';
import { delay } from './real-timers.ts';
import { errorCode } from './system-error.ts';

// Node has no flock, but a listening socket also ends with its process. Each contender listens on a socket of its
// own beside the file, and only then looks for others that answer, so of any two at least one sees the other.
// No name is ever used twice, which makes it safe to remove a socket that does not answer.

type Release = () => Promise<void>;

/** The least that systems allow. */
const MAX_SOCKET_PATH_BYTES = 103;
/** Two that saw each other both step back and try again, and a killed holder needs a moment to end. */
const ATTEMPTS = 12;
const MAX_BACK_OFF_MS = 100;

export async function lockPath(path: string): Promise<Release> {
  const claim = process.platform === 'win32' ? claimPipe : claimSocket;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const release = await claim(realpathSync(dirname(path)), basename(path));
    if (release) return release;
    await delay(randomInt(MAX_BACK_OFF_MS));
  }
  throw new LockedError('Another server is using it');
}

function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

async function listen(address: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen({ path: address, exclusive: true });
  await once(server, 'listening');
  return server.on('error', () => {}).unref();
}

async function stop(server: Server): Promise<void> {
  await once(server.close(), 'close');
}

async function claimPipe(directory: string, name: string): Promise<Release | undefined> {
  try {
    const server = await listen(`\\\\.\\pipe\\respite-${shortHash(join(directory, name).toLowerCase())}`);
    return () => stop(server);
  } catch (error) {
    if (errorCode(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
}

async function claimSocket(directory: string, name: string): Promise<Release | undefined> {
  const prefix = `.lock-${shortHash(name)}-`;
  const own = prefix + randomBytes(6).toString('hex');
  const isTooLong = Buffer.byteLength(join(directory, own)) > MAX_SOCKET_PATH_BYTES;
  const shortcut = isTooLong ? join(tmpdir(), own.slice(-12)) : directory;
  if (isTooLong) symlinkSync(directory, shortcut);
  try {
    const server = await listen(join(shortcut, own));
    const release = (): Promise<void> => {
      rmSync(join(directory, own), { force: true });
      return stop(server);
    };
    const sockets = readdirSync(directory).filter((entry) => entry.startsWith(prefix));
    const rivals = await Promise.all(sockets.filter((entry) => entry !== own).map((entry) => answers(shortcut, entry)));
    // A rival that came between this one's bind and listen has removed it as dead.
    if (sockets.includes(own) && !rivals.includes(true)) return release;
    await release();
    return undefined;
  } finally {
    if (isTooLong) unlinkSync(shortcut);
  }
}

/** Removes a socket whose process has ended. */
async function answers(directory: string, name: string): Promise<boolean> {
  const socket = connect(join(directory, name));
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if (!['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(errorCode(error) ?? '')) return true;
    rmSync(join(directory, name), { force: true });
    return false;
  } finally {
    socket.destroy();
  }
}
