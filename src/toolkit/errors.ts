/** Redis did not answer in time, or cannot serve for now. The call may have taken effect all the same. */
export class RedisUnreachableError extends Error {
  override readonly name = 'RedisUnreachableError';
  readonly code = 'RESPITE_REDIS_UNREACHABLE';
}

/** The server may evict keys that have no TTL, and so data that exists nowhere else. */
export class EvictionPolicyError extends Error {
  override readonly name = 'EvictionPolicyError';
  readonly code = 'RESPITE_EVICTION_POLICY';
}

/** Someone else held the lock for all of `waitMs`. */
export class LockBusyError extends Error {
  override readonly name = 'LockBusyError';
  readonly code = 'RESPITE_LOCK_BUSY';
}

/** A lock, or a worker's claim on a job, ended or could not be renewed in time. Someone else may have it now. */
export class LockLostError extends Error {
  override readonly name = 'LockLostError';
  readonly code = 'RESPITE_LOCK_LOST';
}

/** The value would not come back as it went in. */
export class UnstorableValueError extends TypeError {
  override readonly name = 'UnstorableValueError';
  readonly code = 'RESPITE_UNSTORABLE_VALUE';
}

export function invalidArgument(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: 'RESPITE_INVALID_ARGUMENT' });
}

export function unreadableValue(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: 'RESPITE_UNREADABLE_VALUE' });
}
