export {
  type BigKey,
  type DeleteInBatchesOptions,
  deleteInBatches,
  type FindBigKeysOptions,
  findBigKeys,
} from './big-keys.ts';
export { createCache } from './cache/cache.ts';
export type {
  BloomOptions,
  CacheOptions,
  DirtyEntry,
  FlushOptions,
  HotSetOptions,
  LoadContext,
  WriteBackOptions,
  WriteThroughOptions,
} from './cache/cache-options.ts';
export type { Cache, WritableCache, WriteBackCache } from './cache/cache-types.ts';
export type { CacheStats } from './cache/stats.ts';
export type { Codec } from './codec.ts';
export {
  EvictionPolicyError,
  LockBusyError,
  LockLostError,
  RedisUnreachableError,
  UnstorableValueError,
} from './errors.ts';
export { createLocks, type Lease, type Lock, type LockOptions, type Locks, type LocksOptions } from './locks/locks.ts';
export {
  type AddOptions,
  createDelayQueue,
  type DeadLetter,
  type DelayQueue,
  type DelayQueueOptions,
} from './queue/delay-queue.ts';
export type { Delivery, RescheduleOptions } from './queue/job-runner.ts';
export type { QueueCounts } from './queue/job-store.ts';
export type { ConsumeOptions, QueueWorker } from './queue/worker.ts';
export type { RedisClient } from './redis/clients.ts';
