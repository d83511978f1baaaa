/** What kind of server this is. The features that decide it fill it in, and any layer may ask. */
export interface Identity {
  mode: 'standalone' | 'cluster' | 'sentinel';
  isReplica: () => boolean;
}
