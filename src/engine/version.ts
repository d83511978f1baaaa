/** The Redis that respite answers as. Clients choose their features by it. */
export const REDIS_VERSION = '8.8.0';
/** The same, with a byte for each part. */
export const REDIS_VERSION_NUMBER = 0x080800;

/** A test keeps this equal to the version in package.json. */
export const RESPITE_VERSION = '0.1.0';
