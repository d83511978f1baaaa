// INFO in Prometheus's text format. The names are redis_exporter's, so that its dashboards and alerts work.

/** Gauges that are called as in INFO. */
const PLAIN_GAUGES = new Set([
  ...['uptime_in_seconds', 'process_id', 'connected_clients', 'blocked_clients', 'tracking_clients'],
  ...['mem_fragmentation_ratio', 'mem_fragmentation_bytes', 'mem_clients_normal', 'mem_clients_slaves'],
  ...['lazyfree_pending_objects', 'number_of_cached_scripts', 'pubsub_channels', 'pubsub_patterns'],
  ...['rdb_changes_since_last_save', 'rdb_bgsave_in_progress', 'rdb_last_bgsave_status', 'aof_enabled'],
  ...['aof_rewrite_in_progress', 'aof_last_bgrewrite_status', 'aof_last_write_status', 'aof_delayed_fsync'],
  ...['connected_slaves', 'master_repl_offset', 'slave_repl_offset', 'master_last_io_seconds_ago'],
  ...['master_sync_in_progress', 'repl_backlog_first_byte_offset', 'cluster_enabled', 'cluster_connections'],
  ...['sentinel_masters', 'sentinel_tilt'],
]);

/** By INFO field. Those that end in _total are counters. */
const RENAMED = new Map(
  Object.entries({
    maxclients: 'max_clients',
    used_memory: 'memory_used_bytes',
    used_memory_rss: 'memory_used_rss_bytes',
    used_memory_peak: 'memory_used_peak_bytes',
    used_memory_dataset: 'memory_used_dataset_bytes',
    used_memory_overhead: 'memory_used_overhead_bytes',
    used_memory_lua: 'memory_used_lua_bytes',
    maxmemory: 'memory_max_bytes',
    loading: 'loading_dump_file',
    rdb_last_save_time: 'rdb_last_save_timestamp_seconds',
    rdb_last_bgsave_time_sec: 'rdb_last_bgsave_duration_sec',
    aof_last_rewrite_time_sec: 'aof_last_rewrite_duration_sec',
    aof_current_size: 'aof_current_size_bytes',
    aof_base_size: 'aof_base_size_bytes',
    master_link_status: 'master_link_up',
    repl_backlog_active: 'repl_backlog_is_active',
    repl_backlog_size: 'replication_backlog_bytes',
    repl_backlog_histlen: 'repl_backlog_history_bytes',
    sync_full: 'replica_resyncs_full',
    sync_partial_ok: 'replica_partial_resync_accepted',
    sync_partial_err: 'replica_partial_resync_denied',
    total_connections_received: 'connections_received_total',
    total_commands_processed: 'commands_processed_total',
    total_net_input_bytes: 'net_input_bytes_total',
    total_net_output_bytes: 'net_output_bytes_total',
    rejected_connections: 'rejected_connections_total',
    expired_keys: 'expired_keys_total',
    evicted_keys: 'evicted_keys_total',
    keyspace_hits: 'keyspace_hits_total',
    keyspace_misses: 'keyspace_misses_total',
    used_cpu_sys: 'cpu_sys_seconds_total',
    used_cpu_user: 'cpu_user_seconds_total',
  }),
);

/** INFO's lines of `name=value` pairs: how a field gives its label, and each pair's metric and unit. */
const TABLES: readonly { field: RegExp; label: string; metrics: [pair: string, name: string, per?: number][] }[] = [
  {
    field: /^(db\d+)$/,
    label: 'db',
    metrics: [
      ['keys', 'db_keys'],
      ['expires', 'db_keys_expiring'],
      ['avg_ttl', 'db_avg_ttl_seconds', 1e3],
    ],
  },
  {
    field: /^cmdstat_(.*)/,
    label: 'cmd',
    metrics: [
      ['calls', 'commands_total'],
      ['usec', 'commands_duration_seconds_total', 1e6],
      ['rejected_calls', 'commands_rejected_calls_total'],
      ['failed_calls', 'commands_failed_calls_total'],
    ],
  },
  { field: /^errorstat_(.*)/, label: 'err', metrics: [['count', 'errors_total']] },
];

const IDENTITY = ['role', 'redis_version', 'redis_mode', 'os', 'maxmemory_policy', 'tcp_port', 'run_id'];
const STATES = new Map(Object.entries({ ok: 1, up: 1, err: 0, down: 0 }));

export function formatMetrics(info: string): string {
  const fields = new Map(Array.from(info.matchAll(/^([^#\r\n].*?):(.*)$/gm), ([, name, value]) => [name, value]));
  const families = new Map<string, string>();
  const add = (name: string, value: number, labels: [string, string][] = []): void => {
    const head = families.get(name) ?? `# TYPE redis_${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`;
    families.set(name, `${head}redis_${name}${formatLabels(labels)} ${value}\n`);
  };
  add('up', 1);
  add(
    'instance_info',
    1,
    IDENTITY.map((name) => [name, fields.get(name) ?? '']),
  );
  for (const [field, value] of fields) {
    const name = PLAIN_GAUGES.has(field) ? field : RENAMED.get(field);
    if (name) add(name, STATES.get(value) ?? Number(value));
    for (const { field: pattern, label, metrics } of TABLES) {
      const subject = pattern.exec(field)?.[1];
      if (subject === undefined) continue;
      const pairs = new URLSearchParams(value.replaceAll(',', '&'));
      for (const [pair, metric, per = 1] of metrics) add(metric, Number(pairs.get(pair)) / per, [[label, subject]]);
    }
  }
  return [...families.values()].join('');
}

/** A script chooses its own error codes, so a label may hold anything but a line break. */
function formatLabels(labels: readonly [string, string][]): string {
  const pairs = labels.map(([name, value]) => `${name}="${value.replace(/["\\]/g, '\\$&')}"`);
  return pairs.length === 0 ? '' : `{${pairs.join(',')}}`;
}
