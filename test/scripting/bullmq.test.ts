import { once } from 'node:events';
import { FlowProducer, type Processor, Queue, QueueEvents, Worker, type WorkerOptions } from 'bullmq';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type ServerProcess, startRespite } from '../support/server-process.ts';

let server: ServerProcess;
let connection: { host: string; port: number };

beforeAll(async () => {
  server = await startRespite();
  connection = { host: '127.0.0.1', port: server.port };
});
afterAll(() => server.stop());

function closedAfterTest<T extends { close(): Promise<unknown> }>(part: T): T {
  onTestFinished(() => part.close());
  return part;
}

async function openQueue(name: string) {
  const queue = closedAfterTest(new Queue(name, { connection }));
  const events = closedAfterTest(new QueueEvents(name, { connection, lastEventId: '0' }));
  await events.waitUntilReady();
  const work = (processor: Processor, options: Partial<WorkerOptions> = {}) =>
    closedAfterTest(new Worker(name, processor, { connection, ...options }));
  return { queue, events, work };
}

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000 });

test('jobs run in the order of their priorities', async () => {
  const { queue, work } = await openQueue('priorities');
  for (const priority of [30, 10, 20]) await queue.add('job', { priority }, { priority });
  const seen: number[] = [];
  work(async (job) => seen.push(job.data.priority));
  await eventually(() => expect(seen).toEqual([10, 20, 30]));
});

test('a delayed job waits for its time, or until it is promoted', async () => {
  const { queue, events, work } = await openQueue('delays');
  work(async () => Date.now());
  const distant = await queue.add('distant', {}, { delay: 3_600_000 });
  const soon = await queue.add('soon', {}, { delay: 200 });
  expect(await soon.waitUntilFinished(events)).toBeGreaterThanOrEqual(soon.timestamp + 200);
  expect(await distant.getState()).toBe('delayed');
  await distant.promote();
  await distant.waitUntilFinished(events);
  expect(await queue.getJobCounts('completed', 'delayed')).toEqual({ completed: 2, delayed: 0 });
});

test('a failing job is retried until it succeeds or has no attempt left', async () => {
  const { queue, events, work } = await openQueue('retries');
  work(async (job) => {
    if (job.attemptsMade < 2) throw new Error(`attempt ${job.attemptsMade}`);
    return 'third time';
  });
  const lucky = await queue.add('job', {}, { attempts: 3, backoff: { type: 'exponential', delay: 10 } });
  expect(await lucky.waitUntilFinished(events)).toBe('third time');
  const unlucky = await queue.add('job', {}, { attempts: 2 });
  await expect(unlucky.waitUntilFinished(events)).rejects.toThrow('attempt 1');
});

test("a flow's parent runs after its children, with their results", async () => {
  const { events, work } = await openQueue('flows');
  const children = [1, 2, 3].map((n) => ({ name: 'square', queueName: 'flows', data: { n } }));
  const { job } = await closedAfterTest(new FlowProducer({ connection })).add({
    name: 'sum',
    queueName: 'flows',
    children,
  });
  expect(await job.getState()).toBe('waiting-children');
  work(async (job) =>
    job.name === 'square' ? job.data.n ** 2 : Object.values(await job.getChildrenValues()).reduce((a, b) => a + b),
  );
  expect(await job.waitUntilFinished(events)).toBe(14);
});

test('a scheduler repeats a job up to its limit', async () => {
  const { queue, work } = await openQueue('repeats');
  await queue.upsertJobScheduler('tick', { every: 100, limit: 3 }, { data: { é: 'ü' } });
  const seen: unknown[] = [];
  work(async (job) => seen.push(job.data));
  await eventually(async () =>
    expect(await queue.getJobCounts('completed', 'delayed')).toEqual({ completed: 3, delayed: 0 }),
  );
  expect(seen).toEqual(Array(3).fill({ é: 'ü' }));
  expect(await queue.removeJobScheduler('tick')).toBe(true);
});

test('a job whose worker died is given to another', async () => {
  const { queue, events, work } = await openQueue('stalls');
  const stalled = once(events, 'stalled');
  const job = await queue.add('job', {});
  const dying = new Worker('stalls', () => new Promise(() => {}), {
    connection,
    lockDuration: 200,
    skipStalledCheck: true,
  });
  await once(dying, 'active');
  await dying.close(true);
  work(async () => 'rescued', { stalledInterval: 100 });
  expect(await job.waitUntilFinished(events)).toBe('rescued');
  expect((await stalled)[0].jobId).toBe(job.id);
});

test('QueueEvents reports each step of a job', async () => {
  const { queue, events, work } = await openQueue('events');
  const seen: string[] = [];
  for (const name of ['added', 'waiting', 'active', 'progress', 'completed'] as const)
    events.on(name, () => seen.push(name));
  await queue.add('job', {});
  work((job) => job.updateProgress(50));
  await eventually(() => expect(seen).toEqual(['added', 'waiting', 'active', 'progress', 'completed']));
});
