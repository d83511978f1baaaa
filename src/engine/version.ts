/** The Redis that respite answers as. Clients choose their features by it. */
export const REDIS_VERSION = '7.4.0';
