/** Counts for this process, since the cache was created. Each id that is read is a hit, a miss or invalid. */
export interface CacheStats {
  /** Reads that Redis answered at once, remembered absences included. */
  hits: number;
  misses: number;
  /** Ids that failed `isValidId`. */
  invalid: number;
  /** Misses that the Bloom filter kept from the source. */
  filtered: number;
  /** Ids asked of the source. */
  loads: number;
  loadErrors: number;
  /** Failed loads that were answered with the old value. */
  staleServed: number;
  /** Reads that went round Redis because it was down. */
  bypassed: number;
}

export function emptyStats(): CacheStats {
  return { hits: 0, misses: 0, invalid: 0, filtered: 0, loads: 0, loadErrors: 0, staleServed: 0, bypassed: 0 };
}
