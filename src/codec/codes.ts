/** What Redis 7.0 and Valkey read. */
export const PORTABLE_VERSION = 10;
/** The first version that can hold a hash field's TTL. Valkey refuses it, and all of Redis's later ones. */
export const FIELD_TTL_VERSION = 12;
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
  streamWithReleases: 27,
  array: 28,
} as const;

/** Valkey's own type bytes are told from Redis's by adding this, which writing them as a byte drops again. */
const VALKEY_TYPES = 256;
const FIRST_VALKEY_TYPE = 22;

export const ValkeyType = { timedHash: VALKEY_TYPES + 22 } as const;

export function isValkeyVersion(version: number): boolean {
  return version >= VALKEY_VERSION;
}

/** What a type byte means in a file of this version: one of `RdbType` or `ValkeyType`, if it is known. */
export function rdbTypeIn(version: number, typeByte: number): number {
  return isValkeyVersion(version) && typeByte >= FIRST_VALKEY_TYPE ? VALKEY_TYPES + typeByte : typeByte;
}

/** The oldest version, of those that respite writes, that can hold this type. */
export function oldestVersionFor(rdbType: number): number {
  if (rdbType >= RdbType.streamWithReleases) return 14;
  if (rdbType >= RdbType.streamWithProducers) return 13;
  return rdbType >= RdbType.timedHash ? FIELD_TTL_VERSION : PORTABLE_VERSION;
}

/** The byte that starts anything else. */
export const Opcode = {
  /** To Redis, what modules have attached to the next key. To Valkey, a slot migration that is under way. */
  keyMetadataOrSlotImport: 243,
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
