/** What kind of server this is. The features that decide it fill it in, and any layer may ask. */
export interface Identity {
  mode: 'standalone' | 'cluster' | 'sentinel';
  isReplica: () => boolean;
  /** Whether all keys of a slot, or of every slot, are here or nowhere. Only in a cluster are some elsewhere. */
  holdsAllOf: (slot?: number) => boolean;
}
