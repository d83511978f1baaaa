import IORedis, { Cluster, type Redis, serverOf } from 'respite/ioredis';
import { type PresetOptions, server as underJest } from 'respite/jest';
import { server } from 'respite/vitest';

export const options: PresetOptions = { resetEach: true, config: { databases: 1 } };

export async function use(): Promise<[number, string[], string | null, number]> {
  const redis: Redis = new IORedis({ data: { key: 'value' } });
  // @ts-expect-error The reply has the type that was asked for.
  (await server.call<number>('DBSIZE')).length;
  server.contents()[0].ttl satisfies number | null;
  const { port } = await serverOf(new Cluster([6379]));
  return [await server.call<number>('DBSIZE'), underJest.record()[0].args, await redis.get('key'), port];
}
