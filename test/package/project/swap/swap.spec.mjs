import { once } from 'node:events';
import { Socket } from 'node:net';
import { Queue, Worker } from 'bullmq';
import IORedis, { Cluster, Redis, ReplyError } from 'ioredis';
import { expect, test, vi } from 'vitest';

vi.mock('ioredis', () => import('respite/ioredis'));
vi.spyOn(Socket.prototype, 'connect').mockImplementation(() => {
  throw new Error('Nothing may be dialled');
});

test('default, named and Cluster imports share data', async () => {
  await new IORedis({ data: { key: 'seeded' } }).append('key', '!');
  expect(await new Cluster([6379]).get('key')).toBe('seeded!');
  await expect(new Redis().incr('key')).rejects.toBeInstanceOf(ReplyError);
});

test('BullMQ runs on it, though Vitest does not mock what BullMQ loads', async () => {
  const connection = { host: 'queue.test', port: 6379 };
  const queue = new Queue('sums', { connection });
  const worker = new Worker('sums', async ({ data }) => data.a + data.b, { connection });
  const [[job, sum]] = await Promise.all([once(worker, 'completed'), queue.add('sum', { a: 1, b: 2 })]);
  expect(sum).toBe(3);
  expect(await new Redis(connection).hget(`bull:sums:${job.id}`, 'returnvalue')).toBe('3');
  await Promise.all([worker.close(), queue.close()]);
});
