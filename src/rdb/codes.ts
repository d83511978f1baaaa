/** What Redis 7.0 and Valkey read. */
export const PORTABLE_VERSION = 10;
/** The first version that can hold a hash field's TTL. */
export const FIELD_TTL_VERSION = 12;
export const NEWEST_REDIS_VERSION = 13;
/** Valkey 9 left Redis's numbering here, and gave some type codes other meanings. */
export const VALKEY_VERSION = 80;

/** The byte that starts a key. */
export const RdbType = {
  string: 0,
  list: 1,
  set: 2,
  zsetWithTextScores: 3,
  hash: 4,
  zset: 5,
  module: 7,
  hashZipmap: 9,
  listZiplist: 10,
  intset: 11,
  zsetZiplist: 12,
  hashZiplist: 13,
  quicklistOfZiplists: 14,
  stream: 15,
  hashListpack: 16,
  zsetListpack: 17,
  quicklist: 18,
  streamWithCounts: 19,
  setListpack: 20,
  streamWithActiveTimes: 21,
  earlyTimedHash: 22,
  earlyTimedHashListpack: 23,
  timedHash: 24,
  timedHashListpack: 25,
  streamWithProducers: 26,
} as const;

export const VALKEY_TIMED_HASH = 22;

/** The byte that starts anything else. */
export const Opcode = {
  slotInfo: 244,
  functionLibrary: 245,
  earlyFunction: 246,
  moduleAux: 247,
  idleSeconds: 248,
  frequency: 249,
  aux: 250,
  resizeDatabase: 251,
  expiryMs: 252,
  expirySeconds: 253,
  selectDatabase: 254,
  end: 255,
} as const;

/** The first byte of a length, or of a string that has none. */
export const Prefix = {
  length14: 0x40,
  length32: 0x80,
  length64: 0x81,
  int8: 0xc0,
  int16: 0xc1,
  int32: 0xc2,
  lzf: 0xc3,
} as const;

/** What a quicklist's node is. */
export const Container = { plain: 1, listpack: 2 } as const;

/** The tag before each part of a module's value. */
export const ModuleTag = { end: 0, unsigned: 2, double: 4, string: 5 } as const;

/** Follows a stream in version 10, which has no place for its consumers' active times. Redis skips it. */
export const ACTIVE_TIMES_AUX = 'respite-active-times';

// A module's ID is nine characters of six bits each, then ten bits of format version.
const ID_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

/**
 * Bloom filters are stored as a module's value: error rate, first capacity, expansion, item count,
 * and the bits of each layer as a string.
 */
export const BLOOM_MODULE_ID = [...'respiteBF'].reduce((id, c) => id * 64n + BigInt(ID_ALPHABET.indexOf(c)), 0n) << 10n;

export function moduleName(id: bigint): string {
  return Array.from({ length: 9 }, (_, i) => ID_ALPHABET[Number((id >> BigInt(58 - 6 * i)) & 63n)]).join('');
}

export function isKnownVersion(version: number): boolean {
  return (version >= 1 && version <= NEWEST_REDIS_VERSION) || version === VALKEY_VERSION;
}
