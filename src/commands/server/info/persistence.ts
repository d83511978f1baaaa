import type { Feature } from '../../../engine/engine.ts';

/** A server that has never loaded or saved anything. */
export const persistenceSection: Feature = {
  install({ info, keyspace }) {
    info.add('Persistence', () => ({
      loading: 0,
      async_loading: 0,
      rdb_changes_since_last_save: keyspace.gate.dirty,
      rdb_bgsave_in_progress: 0,
      rdb_saves: 0,
      aof_enabled: 0,
      aof_rewrite_in_progress: 0,
      aof_rewrite_scheduled: 0,
      aof_rewrites: 0,
    }));
  },
};
