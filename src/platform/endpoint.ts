import { getSystemErrorMap } from 'node:util';
import { joinAddress } from '../protocol/ip-address.ts';
import { type Endpoint, RedisConnection } from './redis-connection.ts';

export function addressOf(endpoint: Endpoint): string {
  if ('path' in endpoint) return endpoint.path;
  return joinAddress(String(endpoint.host), endpoint.port);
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
