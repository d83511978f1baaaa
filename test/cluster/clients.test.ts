import { Queue, Worker } from 'bullmq';
import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { joinCluster, untilReady } from '../../src/cluster/setup/join.ts';
import { planCluster } from '../../src/cluster/setup/plan.ts';
import { patience } from '../support/cluster-processes.ts';
import { plain } from '../support/replies.ts';
import { startNodes } from './nodes.ts';

/** Hash tags whose slots start on the third master. They move to the first, which has the replica. */
const TAGS = { ioredis: 'a', nodeRedis: 'd', bullmq: 'e' };
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const ignore = () => {};

/** Makes numbered writes, one after the other, and remembers which were acknowledged. */
class Writer {
  acknowledged = [];
  errors = [];
  #count = 0;
  #running;

  constructor(write, readAll) {
    Object.assign(this, { write, readAll });
  }

  start() {
    this.isStopping = false;
    this.#running = (async () => {
      while (!this.isStopping) {
        const n = String(this.#count++);
        await this.write(n).then(
          () => this.acknowledged.push(n),
          (error) => this.errors.push(error),
        );
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
    })();
  }

  stop() {
    this.isStopping = true;
    return this.#running;
  }

  progress() {
    const goal = this.acknowledged.length + 5;
    return eventually(() => expect(this.acknowledged.length, String(this.errors.at(-1))).toBeGreaterThan(goal));
  }
}

/** Each write changes a key that has to move, and makes a new one, which during a move belongs on the target. */
function listWriter(tag, { push, set, range, get }) {
  return new Writer(
    (n) => Promise.all([push(`{${tag}}list`, n), set(`{${tag}}${n}`, n)]),
    async () => Promise.all((await range(`{${tag}}list`, 0, -1)).map((n) => get(`{${tag}}${n}`))),
  );
}

async function connectWriters({ ip: host, port }) {
  const ioredis = new Cluster([{ host, port }], { maxRedirections: 200, slotsRefreshTimeout: 10_000 });
  const nodeRedis = createCluster({ rootNodes: [{ socket: { host, port } }] });
  const done = new Set();
  const queueOptions = { connection: ioredis, prefix: `{${TAGS.bullmq}}` };
  const queue = new Queue('jobs', queueOptions);
  const workerOptions = {
    ...queueOptions,
    // If its wait for a job runs out during a failover, the worker may never fetch again, on real Redis too.
    drainDelay: 60,
    runRetryDelay: 100,
    lockDuration: 3000,
    stalledInterval: 1000,
  };
  const worker = new Worker('jobs', async ({ data }) => void done.add(data.n), workerOptions);
  for (const emitter of [ioredis, nodeRedis, queue, worker]) emitter.on('error', ignore);
  await nodeRedis.connect();
  const bound = (client, names) =>
    Object.fromEntries(Object.entries(names).map(([use, name]) => [use, client[name].bind(client)]));
  const writers = [
    listWriter(TAGS.ioredis, bound(ioredis, { push: 'rpush', set: 'set', range: 'lrange', get: 'get' })),
    listWriter(TAGS.nodeRedis, bound(nodeRedis, { push: 'rPush', set: 'set', range: 'lRange', get: 'get' })),
    new Writer(
      (n) => queue.add('job', { n }),
      async () => [...done],
    ),
  ];
  onTestFinished(async () => {
    for (const writer of writers) writer.stop();
    await worker.close(true);
    await queue.close();
    ioredis.disconnect();
    nodeRedis.destroy();
  });
  return writers;
}

/** `meanwhile` runs with the slot open, before and after its keys have gone. */
async function moveSlot(tag, source, target, meanwhile) {
  const slot = await source.call('CLUSTER', 'KEYSLOT', tag);
  await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id);
  await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id);
  await meanwhile?.();
  const someKeys = async () => plain(await source.connection.call('CLUSTER', 'GETKEYSINSLOT', slot, 1000));
  for (let keys = await someKeys(); keys.length > 0; keys = await someKeys())
    await source.call('MIGRATE', target.ip, target.port, '', 0, 30_000, 'KEYS', ...keys);
  await meanwhile?.();
  for (const node of [target, source]) await node.call('CLUSTER', 'SETSLOT', slot, 'NODE', target.id);
}

test('ioredis, node-redis and BullMQ work through a reshard and a crash', { timeout: 240_000 }, async () => {
  const nodes = await startNodes(4, 3000);
  const [first, second, third, replica] = nodes;
  await joinCluster(nodes, [...planCluster(['', '', ''], 0), { master: 0 }], patience());
  const writers = await connectWriters(second);
  const everyWriter = (step) => Promise.all(writers.map(step));
  const expectKept = (writer, writes) =>
    eventually(async () => expect(await writer.readAll()).toEqual(expect.arrayContaining(writes)));

  await everyWriter((writer) => writer.start());
  await everyWriter((writer) => writer.progress());
  await moveSlot(TAGS.ioredis, third, first, () => writers[0].progress());
  await moveSlot(TAGS.nodeRedis, third, first, () => writers[1].progress());
  // As with Redis, a script whose keys do not all exist is told to try again for as long as its slot is open.
  await moveSlot(TAGS.bullmq, third, first);
  await everyWriter((writer) => writer.progress());
  await everyWriter((writer) => writer.stop());
  expect(writers.flatMap(({ errors }) => errors)).toEqual([]);
  for (const writer of writers.slice(0, 2)) expect(await writer.readAll()).toEqual(writer.acknowledged);
  await expectKept(writers[2], writers[2].acknowledged);
  expect(await third.call('DBSIZE')).toBe('0');

  // Replication is asynchronous, so what must survive is what the replica had, and what it acknowledges itself.
  await untilReady(nodes, patience());
  await first.call('SET', 'b', 'replicated');
  expect(await first.call('WAIT', 1, 30_000)).toBe('1');
  const replicated = writers.map(({ acknowledged }) => [...acknowledged]);
  await everyWriter((writer) => writer.start());
  await everyWriter((writer) => writer.progress());
  await first.server.stop('SIGKILL');
  await eventually(async () => expect(await replica.call('GET', 'b')).toBe('replicated'));
  for (const writer of writers) writer.acknowledged = [];
  await everyWriter((writer) => writer.progress());
  await everyWriter((writer) => writer.stop());
  await everyWriter((writer, at) => expectKept(writer, [...replicated[at], ...writer.acknowledged]));
});
