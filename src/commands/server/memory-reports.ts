import type { Info } from '../../engine/reporting/info.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { double, type ReplyTree } from '../reply-tree.ts';
import { humanBytes, type MemoryFigures } from './memory-figures.ts';

const MB = 1024 * 1024;
/** Below this, ratios say nothing. */
const MIN_DIAGNOSED_BYTES = 5 * MB;
/** Every size class has a slab that is partly free, so this much room is no sign of waste. */
const NORMAL_SLACK_BYTES = 10 * MB;
const BIG_CLIENT_BYTES = 200 * 1024;

export function memoryStats(figures: MemoryFigures, { databases, gate }: Keyspace, info: Info): ReplyTree {
  // Other features know these, and tell INFO.
  const fields = info.fields('Memory');
  const told = (name: string): number => Number(fields.get(name) ?? 0);
  const { arena } = gate.store;
  const filled = databases.filter(({ keys }) => keys.size > 0);
  const keyCount = filled.reduce((sum, { keys }) => sum + keys.size, 0);
  return {
    'peak.allocated': figures.peakBytes,
    'total.allocated': figures.usedBytes,
    'startup.allocated': 0,
    'replication.backlog': told('mem_replication_backlog'),
    'replica.fullsync.buffer': told('mem_replica_full_sync_buffer'),
    'clients.slaves': figures.replicaBytes,
    'clients.normal': figures.normalClientBytes,
    'cluster.links': told('mem_cluster_links'),
    'aof.buffer': told('mem_aof_buffer'),
    'lua.caches': told('used_memory_scripts_eval'),
    'functions.caches': told('used_memory_functions'),
    'script.VMs': told('used_memory_vm_total'),
    ...Object.fromEntries(
      filled.map(({ index, keys }) => [
        `db.${index}`,
        { 'overhead.hashtable.main': keys.overheadBytes, 'overhead.hashtable.expires': keys.ttls.overheadBytes },
      ]),
    ),
    'overhead.db.hashtable.lut': databases.reduce((sum, { keys }) => sum + keys.overheadBytes, 0),
    'overhead.db.hashtable.rehashing': told('mem_overhead_db_hashtable_rehashing'),
    'overhead.total': figures.overheadBytes,
    'db.dict.rehashing.count': 0,
    'keys.count': keyCount,
    'keys.bytes-per-key': keyCount === 0 ? 0 : Math.floor(figures.usedBytes / keyCount),
    'dataset.bytes': figures.datasetBytes,
    'dataset.percentage': double(figures.datasetPercent),
    'peak.percentage': double(figures.peakPercent),
    'allocator.allocated': arena.usedBytes,
    'allocator.active': arena.spanBytes,
    'allocator.resident': arena.touchedBytes,
    'allocator.muzzy': told('allocator_muzzy'),
    'allocator-fragmentation.ratio': double(figures.arenaRatio),
    'allocator-fragmentation.bytes': figures.slackBytes,
    'allocator-rss.ratio': double(told('allocator_rss_ratio')),
    'allocator-rss.bytes': told('allocator_rss_bytes'),
    'rss-overhead.ratio': double(told('rss_overhead_ratio')),
    'rss-overhead.bytes': told('rss_overhead_bytes'),
    fragmentation: double(told('mem_fragmentation_ratio')),
    'fragmentation.bytes': told('mem_fragmentation_bytes'),
  };
}

export function diagnoseMemory(figures: MemoryFigures, clientCount: number): string {
  const { usedBytes, peakBytes, arenaRatio, slackBytes, normalClientBytes, replicaBytes } = figures;
  if (peakBytes < MIN_DIAGNOSED_BYTES) return 'This instance is empty or uses too little memory to diagnose.\n';
  const findings = [
    peakBytes > usedBytes * 1.5 &&
      `Peak memory: the server once used ${humanBytes(peakBytes)}, and now ${humanBytes(usedBytes)}. Compaction gives the difference back in pages of 32 MB.`,
    arenaRatio > 1.4 &&
      slackBytes > NORMAL_SLACK_BYTES &&
      `High fragmentation: ${humanBytes(slackBytes)} of the slabs are unused, until compaction empties them.`,
    normalClientBytes > clientCount * BIG_CLIENT_BYTES &&
      `Big client buffers: they hold ${humanBytes(normalClientBytes)}. Look for a high tot-mem in CLIENT LIST.`,
    replicaBytes > 10 * MB && `Big replica buffers: ${humanBytes(replicaBytes)} are waiting for slow replicas.`,
  ].filter((finding) => finding !== false);
  return findings.map((finding) => `* ${finding}\n`).join('\n') || 'No memory issue was found.\n';
}

export function describeArena({ usedBytes, touchedBytes, mappedBytes }: Arena): string {
  return `Arena\nallocated: ${usedBytes}\nresident: ${touchedBytes}\nmapped: ${mappedBytes}\nunused: ${mappedBytes - usedBytes}\n`;
}
