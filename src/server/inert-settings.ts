import { INT32_MAX } from '../engine/config/core-settings.ts';
import { directive } from '../engine/config/directive.ts';
import type { SettingSpec } from '../engine/config/setting.ts';
import { integer, memory, type SettingType, text, yesNo } from '../engine/config/setting-types.ts';
import type { Feature } from '../engine/engine.ts';
import { INT64_MAX } from '../protocol/integer.ts';

const JEMALLOC = "Tunes jemalloc, which respite's arena replaces.";
export const COMPACTION = 'The arena is always compacted, at the pace that writes demand.';
const ARRAYS = 'An array is a trie whose leaves have 32 indexes, and store only those in use.';
const ACCEPTING = 'Node decides how many connections are accepted in one turn.';
const FREEING = 'Big values are always freed in the background.';
const CRASH = "Concerns Redis's crash report; a fatal error here logs its stack.";
const LOOKING_AHEAD = 'Up to 64 commands of a pipeline are always parsed and prefetched together.';
export const FULL_SYNC = 'A full sync always uses one connection.';
export const ATOMIC_MIGRATION = 'Concerns atomic slot migration, which respite does not do.';
const HIDDEN = { isHidden: true };

export function inert<T>(
  name: string,
  type: SettingType<T>,
  value: T,
  summary: string,
  more?: Partial<SettingSpec<T>>,
): SettingSpec<T> {
  return { name, summary, type, default: value, isInert: true, ...more };
}

/** Directives that tune parts of Redis which respite does not have. */
export const inertSettings: Feature = {
  settings: [
    inert('activedefrag', yesNo, false, COMPACTION),
    inert('active-defrag-cycle-min', integer(1, 99), 1, COMPACTION),
    inert('active-defrag-cycle-max', integer(1, 99), 25, COMPACTION),
    inert('active-defrag-ignore-bytes', memory(1, INT64_MAX), 100 * 1024 * 1024, COMPACTION),
    inert('active-defrag-max-scan-fields', integer(1, INT64_MAX), 1000, COMPACTION),
    inert('active-defrag-threshold-lower', integer(0, 1000), 10, COMPACTION),
    inert('active-defrag-threshold-upper', integer(0, 1000), 100, COMPACTION),
    inert('jemalloc-bg-thread', yesNo, true, JEMALLOC),
    inert('array-slice-size', integer(256, 65536), 4096, ARRAYS),
    inert('array-sparse-kmax', integer(0, 256), 10, ARRAYS),
    inert('array-sparse-kmin', integer(0, 256), 5, ARRAYS),
    inert('activerehashing', yesNo, true, 'Tables grow a bucket at a time, so no rehash is ever left to finish.'),
    inert('lazyfree-lazy-user-del', yesNo, false, FREEING),
    inert('dynamic-hz', yesNo, true, 'The rate of background work does not depend on the number of clients.'),
    inert('disable-thp', yesNo, true, 'Huge pages only hurt a server that forks.', { changes: 'never' }),
    inert('always-show-logo', yesNo, false, 'There is no logo.', { changes: 'never' }),
    inert('ignore-warnings', text, '', 'There are no warnings about the kernel.'),
    inert('crash-log-enabled', yesNo, true, CRASH),
    inert('crash-memcheck-enabled', yesNo, true, CRASH),
    inert('use-exit-on-panic', yesNo, false, CRASH, { isHidden: true }),
    inert('watchdog-period', integer(0, INT32_MAX), 0, CRASH, { isHidden: true }),
    inert('hide-user-data-from-log', yesNo, false, CRASH),
    inert('max-new-connections-per-cycle', integer(1, 1000), 10, ACCEPTING),
    inert('max-new-tls-connections-per-cycle', integer(1, 1000), 1, ACCEPTING),
    inert('lookahead', integer(1, INT32_MAX), 16, LOOKING_AHEAD),
    inert('prefetch-batch-max-size', integer(0, 128), 16, LOOKING_AHEAD, HIDDEN),
    inert('repl-rdb-channel', yesNo, true, FULL_SYNC, HIDDEN),
    inert('replica-full-sync-buffer-limit', memory(0, INT64_MAX), 0, FULL_SYNC),
    inert('cluster-slot-migration-handoff-max-lag-bytes', memory(0, INT64_MAX), 1024 * 1024, ATOMIC_MIGRATION),
    inert('cluster-slot-migration-write-pause-timeout', integer(0, INT64_MAX), 10_000, ATOMIC_MIGRATION),
    inert('cluster-slot-migration-sync-buffer-drain-timeout', integer(0, INT64_MAX), 60_000, ATOMIC_MIGRATION, HIDDEN),
    inert('cluster-slot-migration-max-archived-tasks', integer(1, INT32_MAX), 32, ATOMIC_MIGRATION, HIDDEN),
    ...['bio', 'aof-rewrite', 'bgsave'].map((task) =>
      inert(`${task}-cpulist`, text, '', 'Pins a thread or a child process that respite does not have.', {
        aliases: [`${task.replace('-', '_')}_cpulist`],
        changes: 'never',
      }),
    ),
  ],
  directives: ['list-max-ziplist-entries', 'list-max-ziplist-value', 'lua-replicate-commands'].map((name) =>
    directive({ name, syntax: 'value', summary: 'Obsolete, and ignored as in Redis.' }),
  ),
};
