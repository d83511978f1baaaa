/** The Redis that respite answers as. Clients choose their features by it. */
export const REDIS_VERSION = '7.4.0';

/** A test keeps this equal to the version in package.json. */
export const RESPITE_VERSION = '0.1.0';
