/** Redis did not answer in time, or cannot serve for now. A command that timed out may still take effect. */
export class RedisUnreachableError extends Error {
  override readonly name = 'RedisUnreachableError';
}

/** The server may evict keys that have no TTL, and so data that exists nowhere else. */
export class EvictionPolicyError extends Error {
  override readonly name = 'EvictionPolicyError';
}

/** Someone else held the lock for all of `waitMs`. */
export class LockBusyError extends Error {
  override readonly name = 'LockBusyError';
}

/** A lock, or a worker's claim on a job, ended or could not be renewed in time. Someone else may have it now. */
export class LockLostError extends Error {
  override readonly name = 'LockLostError';
}

/** The value would not come back as it went in. */
export class UnstorableValueError extends TypeError {
  override readonly name = 'UnstorableValueError';
}
