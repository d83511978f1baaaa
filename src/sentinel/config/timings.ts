/** A sentinel's periods and timeouts in milliseconds, by the names that SENTINEL DEBUG gives them. */
export const DEFAULT_TIMINGS = Object.freeze({
  'info-period': 10_000,
  'ping-period': 1000,
  'ask-period': 1000,
  'publish-period': 2000,
  'default-down-after': 30_000,
  'default-failover-timeout': 180_000,
  'tilt-trigger': 2000,
  'tilt-period': 30_000,
  'slave-reconf-timeout': 10_000,
  'min-link-reconnect-period': 15_000,
  'election-timeout': 10_000,
  'script-max-runtime': 60_000,
  'script-retry-delay': 30_000,
});

export type Timings = Record<keyof typeof DEFAULT_TIMINGS, number>;

/** The time of something that has not happened: any period has passed since. */
export const NEVER = Number.NEGATIVE_INFINITY;
