import { expect, test } from 'vitest';
import { startedServer } from '../../test/support/disk-server.ts';
import type { SnapshotConsumer } from './snapshots.ts';

function consumer(options: Partial<SnapshotConsumer> = {}) {
  const events: string[] = [];
  const chunks: Buffer[] = [];
  const self: SnapshotConsumer = {
    kind: 'rdb',
    start: () => void events.push('start'),
    write: (chunk) => void chunks.push(chunk.toOwnBuffer()) as undefined,
    end: (error) => void events.push(error?.message ?? 'end'),
    ...options,
  };
  return { self, events, bytes: () => Buffer.concat(chunks) };
}

test('consumers that wait together share a snapshot, with the AUX fields of features', async () => {
  const server = await startedServer();
  const { snapshots } = server.persistence;
  snapshots.auxSources.push(() => ({ 'repl-id': 'abc' }));
  const [a, b, other, cancelled] = [consumer(), consumer(), consumer({ kind: 'commands' }), consumer()];
  server.run('SET k v');
  for (const { self } of [a, other, b, cancelled]) snapshots.request(self);
  snapshots.cancel(cancelled.self);
  await server.settle();
  expect([a, b, other, cancelled].map(({ events }) => events.join())).toEqual([...Array(3).fill('start,end'), '']);
  expect(snapshots.startCount).toBe(2);
  expect(a.bytes()).toEqual(b.bytes());
  expect(a.bytes().toString()).toContain('repl-id');
});

test.each([true, false])('past the bound on copies, a stalled consumer is dropped: %s', async (isDroppable) => {
  const server = await startedServer(['appendonly no', 'rdbcompression no']);
  server.run('DEBUG POPULATE 400 key 100000');
  let resume = () => {};
  const stall = new Promise<void>((resolve) => {
    resume = resolve;
  });
  const slow = consumer({ isDroppable, write: () => stall });
  server.persistence.snapshots.request(slow.self);
  await server.settle();
  server.run('DEL', ...Array.from({ length: 400 }, (_, i) => `key:${i}`));
  expect(server.run('SET k v')).toBe(isDroppable ? 'OK' : undefined);
  expect(server.connect().run('EXISTS key:1')).toBe(0);
  resume();
  await server.settle();
  expect(server.client.read()).toEqual(isDroppable ? [] : ['OK']);
  expect(slow.events).toEqual(['start', isDroppable ? 'It fell too far behind the writes' : 'end']);
});

test("a replica's snapshot starts only once the background has set a cancelled one's marks", async () => {
  const server = await startedServer(['appendonly no']);
  const { snapshots } = server.persistence;
  server.run('DEBUG POPULATE 5000');
  const first = consumer({ write: () => new Promise(() => {}) });
  snapshots.request(first.self);
  await server.settle();
  const hadChores: boolean[] = [];
  const start = () => void hadChores.push(server.engine.keyspace.gate.reclaimer.hasChores);
  const second = consumer({ isDroppable: true, start });
  snapshots.request(second.self);
  snapshots.cancel(first.self);
  server.run('PING');
  await server.settle();
  expect([hadChores, second.events]).toEqual([[false], ['end']]);
});
