/** When a value leaves its compact encoding. The server's settings of the same names fill these in. */
export class EncodingLimits {
  hashMaxListpackEntries = 512;
  hashMaxListpackValue = 64;
  /** Entries in a listpack if positive; -1 to -5 stand for 4 to 64 KiB. */
  listMaxListpackSize = -2;
  /** Unless it is 0, the length from which an element of a quicklist gets a node of its own. Only DEBUG sets it. */
  listPackedThresholdBytes = 0;
  listCompressDepth = 0;
  setMaxIntsetEntries = 512;
  setMaxListpackEntries = 128;
  setMaxListpackValue = 64;
  zsetMaxListpackEntries = 128;
  zsetMaxListpackValue = 64;
  streamNodeMaxBytes = 4096;
  streamNodeMaxEntries = 100;
  /** For a stream that has none of its own. */
  readonly streamIdempotence = { durationSeconds: 100, maxMessages: 100 };
  hllSparseMaxBytes = 3000;
}
