import type { Duplex } from 'node:stream';
import type { RedisOptions } from 'ioredis';
import type { EmbeddedServer } from '../../server/embedding/api.ts';
import { currentFileServer } from '../file-server.ts';
import { afterJestFile, findJest } from '../jest-runtime.ts';
import { createUnreferencedServer } from '../server-access.ts';

/** Marks the host of a cluster's node. No name that ends in `.invalid` can ever be dialled. */
export const NODE_SUFFIX = '.respite.invalid';
const LOOPBACK_HOSTS = ['', 'localhost', '127.0.0.1', '::1'];

const servers = new Map<string, Promise<EmbeddedServer>>();
const streams = new Set<Duplex>();
let isOver = false;

/** The server that stands for a client's address. It starts when it is first needed, and again if it has shut down. */
export function serverAt(options: RedisOptions): Promise<EmbeddedServer> {
  if (isOver) return new Promise(() => {});
  const address = addressOf(options);
  const preset = currentFileServer()?.server;
  if (preset && address === addressOf({ port: preset.port })) return Promise.resolve(preset);
  let starting = servers.get(address);
  if (!starting) {
    starting = createUnreferencedServer().then((server) => {
      void server.closed.then(() => servers.delete(address));
      return server;
    });
    servers.set(address, starting);
  }
  return starting;
}

export async function openStream(options: RedisOptions): Promise<Duplex> {
  const stream = (await serverAt(options)).connect();
  streams.add(stream);
  return stream.on('close', () => streams.delete(stream));
}

function addressOf({ sentinels, name, path, host, port }: RedisOptions): string {
  if (sentinels) return `master ${name}`;
  if (path) return `path ${path}`;
  const plainHost = (host ?? '').toLowerCase().replace(NODE_SUFFIX, '');
  return `${LOOPBACK_HOSTS.includes(plainHost) ? 'localhost' : plainHost}:${port}`;
}

/** Clients are not told: they would reconnect, or reject their commands where no test is left to hear it. */
async function closeAll(): Promise<void> {
  isOver = true;
  for (const stream of streams) stream.removeAllListeners();
  await Promise.all(Array.from(servers.values(), async (starting) => (await starting).close()));
}

// One Jest worker runs many files, and would keep the servers of them all.
const runner = findJest();
if (runner) afterJestFile(runner, closeAll);
