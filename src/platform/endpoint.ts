import { getSystemErrorMap } from 'node:util';
import { type Endpoint, RedisConnection } from './redis-connection.ts';

export function addressOf(endpoint: Endpoint): string {
  if ('path' in endpoint) return endpoint.path;
  const { host, port } = endpoint;
  return host?.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Opens a connection, or fails with a message for the user. */
export async function connectTo(endpoint: Endpoint, signal?: AbortSignal): Promise<RedisConnection> {
  try {
    return await RedisConnection.open(endpoint, signal);
  } catch (error) {
    const { errno = 0, message, code } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno)?.[1] ?? (message.trim() || code);
    throw new Error(`Could not connect to ${addressOf(endpoint)}: ${cause}`);
  }
}
