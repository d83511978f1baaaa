import { expect, test } from 'vitest';
import { createDelayQueue } from '../../src/toolkit/index.ts';
import { call, gate, timeoutMs, uniqueName, until } from './fixtures.ts';

const EMPTY = { waiting: 0, running: 0, dead: 0 };
const HOUR_MS = 3_600_000;

export function queueSuite(client) {
  const open = (name = uniqueName()) => createDelayQueue(client(), { name, timeoutMs });

  test('wakes an idle worker without polling, and never early', async () => {
    const name = uniqueName();
    const seen = [];
    await using _ = open(name).consume((payload) => seen.push({ ...payload, at: Date.now() }), { pollMs: HOUR_MS });
    await open(name).add({}, { delayMs: HOUR_MS });
    for (const count of [1, 2, 3]) {
      await open(name).add({ sent: new Date() }, { delayMs: 30.5 });
      await until(() => seen.length === count);
    }
    for (const { sent, at } of seen) expect(at - sent.getTime()).toBeGreaterThanOrEqual(30);
  });

  test('delivers in order of due time, and leaves no key behind', async () => {
    const name = uniqueName();
    const queue = open(name);
    const numbers = Array.from({ length: 12 }, (_, n) => n);
    for (const n of numbers) await queue.add(n);
    const seen = [];
    const worker = queue.consume((n) => seen.push(n));
    await until(() => seen.length === numbers.length);
    await worker.close();
    expect(seen).toEqual(numbers);
    for (const part of ['due', 'payloads', 'attempts', 'receipts'])
      expect(await call(client(), 'exists', `queue:{${name}}:${part}`)).toBe(0);
  });

  test('rival workers get each job once, up to their concurrency, and close waits for them', async () => {
    const queue = open();
    await Promise.all(Array.from({ length: 30 }, (_, n) => queue.add(n)));
    const seen = [];
    const work = gate();
    const workers = [3, 4].map((concurrency) => queue.consume((n) => seen.push(n) && work.pass(), { concurrency }));
    await until(() => seen.length >= 7);
    expect(await queue.counts()).toEqual({ waiting: 23, running: 7, dead: 0 });
    work.open();
    await until(() => seen.length >= 30);
    await Promise.all(workers.map((worker) => worker.close()));
    expect(seen.sort((a, b) => a - b)).toEqual(Array.from({ length: 30 }, (_, n) => n));
    expect(await queue.counts()).toEqual(EMPTY);
  });

  test('retries with a growing delay, then keeps a dead letter that can be retried', async () => {
    const queue = open();
    const payload = { text: 'two\nlines ☃', big: 1n };
    const id = await queue.add(payload);
    const times = [];
    const fail = (_, { attempt }) => times.push(Date.now()) && Promise.reject(new Error(`failure\n${attempt} ☃`));
    const failing = queue.consume(fail, { maxAttempts: 3, backoffMs: 20, onError() {} });
    await until(async () => (await queue.counts()).dead === 1);
    await failing.close();
    expect([times.length, times[1] - times[0] >= 20, times[2] - times[1] >= 40]).toEqual([3, true, true]);
    const letter = { id, payload, attempts: 3, error: 'failure\n3 ☃', failedAt: expect.any(Date) };
    expect(await queue.deadLetters()).toEqual([letter]);

    expect(await queue.retryDeadLetters(10)).toBe(1);
    const seen = [];
    const worker = queue.consume((payload, { attempt }) => seen.push([payload, attempt]));
    await until(() => seen.length > 0);
    await worker.close();
    expect([seen, await queue.counts()]).toEqual([[[payload, 1]], EMPTY]);
  });

  test('cancels a job that waits, and ignores a second with the same id', async () => {
    const queue = open();
    const id = await queue.add('cancelled');
    await queue.add('first', { id: 'once' });
    await queue.add('second', { id: 'once', delayMs: HOUR_MS });
    expect([await queue.cancel(id), await queue.cancel(id)]).toEqual([true, false]);
    const seen = [];
    const work = gate();
    const worker = queue.consume((payload) => seen.push(payload) && work.pass());
    await work.reached;
    expect(await queue.cancel('once')).toBe(false);
    work.open();
    await worker.close();
    expect([seen, await queue.counts()]).toEqual([['first'], EMPTY]);
  });

  test('tells a caller that its job was a duplicate, and lets a handler schedule its own again', async () => {
    const queue = open();
    const add = (payload) => queue.addIfAbsent(payload, { id: 'tick' });
    expect([await add(1), await add('ignored'), await queue.add('ignored', { id: 'tick' })]).toEqual([
      true,
      false,
      'tick',
    ]);
    const seen = [];
    let lastDelivery: unknown;
    const handle = async (payload, delivery) => {
      lastDelivery = delivery;
      const run = seen.push([payload, delivery.attempt, await add('ignored')]);
      delivery.reschedule(
        [{ payload: 2 }, { payload: 'dropped' }, {}, { payload: undefined }, { delayMs: HOUR_MS }][run - 1],
      );
      if (run === 2) throw new Error('failed after all');
    };
    const worker = queue.consume(handle, { backoffMs: 0, onError() {} });
    await until(() => seen.length === 5);
    await worker.close();
    expect(seen).toEqual([
      [1, 1, false],
      [2, 1, false],
      [2, 2, false],
      [2, 1, false],
      [undefined, 1, false],
    ]);
    expect(() => lastDelivery.reschedule()).toThrow('before the handler ends');
    expect([await queue.counts(), await queue.cancel('tick')]).toEqual([{ ...EMPTY, waiting: 1 }, true]);
  });

  test('a worker whose claim lapsed cannot settle the job under its new holder', async () => {
    const name = uniqueName();
    const queue = open(name);
    const id = await queue.add('job');
    const [stalled, current] = [gate(), gate()];
    const first = queue.consume(stalled.pass, { visibilityMs: HOUR_MS });
    await stalled.reached;
    await call(client(), 'zadd', `queue:{${name}}:due`, 0, id);
    await using _ = queue.consume(current.pass);
    await current.reached;
    stalled.open();
    await first.close();
    const counts = await queue.counts();
    current.open();
    expect(counts).toEqual({ ...EMPTY, running: 1 });
  });
}
