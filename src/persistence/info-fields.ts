import type { InfoFields } from '../engine/reporting/info.ts';
import type { Storage } from './storage.ts';

/** Without a disk nothing was ever saved, so the caller gives the changes and the time since the start. */
export function dumpFields(storage: Storage | undefined, changes: number, startMs: number): InfoFields {
  const saver = storage?.saver;
  const record = saver?.record;
  return {
    rdb_changes_since_last_save: saver?.changesSinceSave ?? changes,
    rdb_bgsave_in_progress: record?.isRunning ? 1 : 0,
    rdb_last_save_time: Math.floor((saver?.lastSaveMs ?? startMs) / 1000),
    rdb_last_bgsave_status: record?.status ?? 'ok',
    rdb_last_bgsave_time_sec: record?.lastSeconds ?? -1,
    rdb_current_bgsave_time_sec: record?.currentSeconds ?? -1,
    rdb_saves: record?.startCount ?? 0,
    rdb_saves_consecutive_failures: record?.failureCount ?? 0,
    rdb_last_cow_size: record?.lastCopiedBytes ?? 0,
  };
}

export function aofFields(storage: Storage | undefined): InfoFields {
  const { aof, rewriter } = storage ?? {};
  const record = rewriter?.record;
  const isScheduled = rewriter?.isScheduled ? 1 : 0;
  const isEnabled = aof !== undefined && aof.state !== 'off';
  return {
    aof_enabled: isEnabled ? 1 : 0,
    aof_rewrite_in_progress: record?.isRunning ? 1 : 0,
    aof_rewrite_scheduled: isScheduled,
    aof_last_rewrite_time_sec: record?.lastSeconds ?? -1,
    aof_current_rewrite_time_sec: record?.currentSeconds ?? -1,
    aof_last_bgrewrite_status: record?.status ?? 'ok',
    aof_rewrites: record?.startCount ?? 0,
    aof_rewrites_consecutive_failures: record?.failureCount ?? 0,
    aof_last_write_status: (aof?.fault ?? aof?.gap) === undefined ? 'ok' : 'err',
    aof_last_cow_size: record?.lastCopiedBytes ?? 0,
    ...(isEnabled && {
      aof_current_size: aof.sizeBytes,
      aof_base_size: aof.baseBytes,
      aof_pending_rewrite: isScheduled,
      aof_buffer_length: aof.appender?.buffer.length ?? 0,
      aof_pending_bio_fsync: aof.appender?.isSyncing ? 1 : 0,
      // A write never waits for an fsync that is under way.
      aof_delayed_fsync: 0,
    }),
  };
}
