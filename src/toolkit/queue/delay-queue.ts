import { randomUUID } from '#runtime/toolkit';
import { type Codec, codecRule, storageCodec } from '../codec.ts';
import { callback, check, checkOptions, flag, integer, keyPart, label, required, spanMs, timerMs } from '../options.ts';
import type { RedisClient } from '../redis/clients.ts';
import { EvictionGuard } from '../redis/eviction-guard.ts';
import { Link } from '../redis/link.ts';
import type { Delivery } from './job-runner.ts';
import { JobStore, type QueueCounts } from './job-store.ts';
import { type ConsumeOptions, type QueueWorker, Worker } from './worker.ts';

export interface DelayQueueOptions<Payload> {
  /** Queues of one name, in any process, are the same queue. */
  readonly name: string;
  readonly codec?: Codec<Payload>;
  /** How long Redis may take to answer. Default: 2,000. */
  readonly timeoutMs?: number;
  /** Use a server even though its `allkeys-*` policy may evict jobs. */
  readonly acceptEviction?: boolean;
}

export interface AddOptions {
  /** Counted on the server's clock. Default: 0. */
  readonly delayMs?: number;
  /** While a job with this id waits or runs, adding another does nothing. Default: a random one. */
  readonly id?: string;
}

export interface DeadLetter<Payload> {
  readonly id: string;
  readonly payload: Payload;
  readonly attempts: number;
  /** The message of the last attempt's error. */
  readonly error: string;
  readonly failedAt: Date;
}

export interface DelayQueue<Payload> {
  /** Resolves to the job's id, also if it was a duplicate. */
  add(payload: Payload, options?: AddOptions): Promise<string>;
  /** Like `add`, but resolves to false if a job with this id waits or runs, and to true if it added one. */
  addIfAbsent(payload: Payload, options: AddOptions & { readonly id: string }): Promise<boolean>;
  /** Removes a job that waits. Resolves to false if it is running or gone. */
  cancel(id: string): Promise<boolean>;
  /** Delivers each job at least once. A handler that throws gets the job again later. */
  consume(handler: (payload: Payload, delivery: Delivery<Payload>) => unknown, options?: ConsumeOptions): QueueWorker;
  counts(): Promise<QueueCounts>;
  /** The jobs that ran out of attempts, oldest first: by default the first 100. */
  deadLetters(options?: { readonly offset?: number; readonly count?: number }): Promise<DeadLetter<Payload>[]>;
  /** Queues the oldest dead letters afresh, up to 1,000 at a time, and resolves to how many. */
  retryDeadLetters(count: number): Promise<number>;
  /** Deletes the oldest dead letters. */
  discardDeadLetters(count: number): Promise<void>;
}

const RULES = { name: required(keyPart), codec: codecRule, timeoutMs: timerMs(1), acceptEviction: flag };
const ADD_RULES = { delayMs: spanMs(0), id: label };

export function createDelayQueue<Payload = unknown>(
  redis: RedisClient,
  options: DelayQueueOptions<Payload>,
): DelayQueue<Payload> {
  checkOptions('createDelayQueue', options, RULES);
  const link = new Link(redis, options.timeoutMs);
  const guard = new EvictionGuard(link, 'queued jobs', options.acceptEviction);
  const store = new JobStore(link, options.name);
  const codec = storageCodec(options.codec);
  const addJob = async (id: string, payload: Payload, delayMs = 0): Promise<boolean> => {
    const encoded = codec.encode(payload);
    await guard.check();
    return store.add(id, encoded, delayMs);
  };
  return {
    async add(payload, addOptions = {}) {
      checkOptions('add', addOptions, ADD_RULES);
      const { id = randomUUID(), delayMs } = addOptions;
      await addJob(id, payload, delayMs);
      return id;
    },
    async addIfAbsent(payload, addOptions) {
      checkOptions('addIfAbsent', addOptions, { ...ADD_RULES, id: required(label) });
      return addJob(addOptions.id, payload, addOptions.delayMs);
    },
    async cancel(id) {
      check('cancel: id', id, label);
      return store.cancel(id);
    },
    consume(handler, consumeOptions = {}) {
      check('consume: handler', handler, callback);
      return new Worker({ name: options.name, store, guard, codec }, handler, consumeOptions);
    },
    counts: () => store.counts(),
    async deadLetters(range = {}) {
      checkOptions('deadLetters', range, { offset: integer(0), count: integer(1) });
      const letters = await store.dead(range.offset ?? 0, range.count ?? 100);
      return letters.map(({ payload, failedAtMs, ...rest }) => ({
        ...rest,
        payload: codec.decode(payload),
        failedAt: new Date(failedAtMs),
      }));
    },
    async retryDeadLetters(count) {
      check('retryDeadLetters: count', count, integer(0, 1000));
      return store.revive(count);
    },
    async discardDeadLetters(count) {
      check('discardDeadLetters: count', count, integer(0));
      await store.discardDead(count);
    },
  };
}
