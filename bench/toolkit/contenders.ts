import KeyvRedis from '@keyv/redis';
import { BentoCache, bentostore } from 'bentocache';
import { redisDriver } from 'bentocache/drivers/redis';
import { createCache as createCacheManager } from 'cache-manager';
import { Redis } from 'ioredis';
import { Keyv } from 'keyv';

/** The built toolkit: under tsx, the source pays for naming each closure. */
export const toolkit: typeof import('../../src/toolkit/index.ts') = await import(
  new URL('../../dist/toolkit.js', import.meta.url).href
);

/** A read-through cache on a connection of its own, with its library's defaults and no layer in memory. */
export interface Contender {
  get(id: string): Promise<unknown>;
  close(): unknown;
}

type Load = (id: string) => Promise<unknown>;

const TTL_MS = 600_000;

export const CACHES: Record<string, (url: string, load: Load) => Contender> = {
  'bare GET and JSON.parse'(url, load) {
    const redis = new Redis(url);
    return {
      async get(id) {
        const text = await redis.get(`bare:${id}`);
        if (text !== null) return JSON.parse(text);
        const value = await load(id);
        await redis.set(`bare:${id}`, JSON.stringify(value), 'PX', TTL_MS);
        return value;
      },
      close: () => redis.disconnect(),
    };
  },
  'respite/toolkit'(url, load) {
    const redis = new Redis(url);
    const cache = toolkit.createCache(redis, { name: 'user', ttlMs: TTL_MS, load });
    return { get: (id) => cache.get(id), close: () => redis.disconnect() };
  },
  bentocache(url, load) {
    const connection = new Redis(url);
    const stores = { redis: bentostore().useL2Layer(redisDriver({ connection })) };
    const cache = new BentoCache({ default: 'redis', stores });
    return {
      get: (key) => cache.getOrSet({ key, ttl: TTL_MS, factory: () => load(key) }),
      close: () => connection.disconnect(),
    };
  },
  'cache-manager'(url, load) {
    const cache = createCacheManager({ stores: [new Keyv({ store: new KeyvRedis(url) })] });
    return { get: (id) => cache.wrap(id, () => load(id), TTL_MS), close: () => cache.disconnect() };
  },
};
