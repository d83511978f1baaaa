// Only as much of each client as tells it from the others, so that no client's package or version is needed.
import type { Duplex } from 'node:stream';

/** ioredis or iovalkey: a `Redis`, with or without sentinels, or a `Cluster`. */
export interface IoredisClient {
  readonly isCluster?: boolean;
  defineCommand(...args: never[]): unknown;
  call(command: string, args: (string | Buffer | number)[]): Promise<unknown>;
}

/** node-redis: what `createClient`, `createClientPool`, `createSentinel` or `createCluster` returns. */
export interface NodeRedisClient {
  readonly isOpen: boolean;
  sendCommand(...args: never[]): Promise<unknown>;
}

/** What respite's `createServer` returns. */
export interface EmbeddedClient {
  connect(): Duplex;
  call(...command: (string | Buffer)[]): Promise<unknown>;
}

/** Your own client. The toolkit neither connects nor closes it. */
export type RedisClient = IoredisClient | NodeRedisClient | EmbeddedClient;
