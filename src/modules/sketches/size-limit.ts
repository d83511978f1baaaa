import type { Config } from '../../engine/config/config.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { maxmemory } from '../../engine/memory/settings.ts';

/** The most bytes that a command may give one sketch. */
export type SizeLimit = (call: Call) => number;

/**
 * A few bytes of arguments can ask for gigabytes. A sketch past the longest bulk string could not be restored or
 * migrated, and one past `maxmemory` would have every other key evicted.
 */
export function sizeLimitOf(config: Config): SizeLimit {
  const memoryLimit = config.of(maxmemory);
  return ({ client, limits }) =>
    client.mustBeObeyed
      ? Number.POSITIVE_INFINITY
      : Math.min(limits.maxBulkBytes, memoryLimit.value || Number.POSITIVE_INFINITY);
}
