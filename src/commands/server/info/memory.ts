import type { Feature } from '../../../engine/engine.ts';
import { humanBytes, readMemoryFigures } from '../memory-figures.ts';

export const memorySection: Feature = {
  install({ background, info, keyspace, memory }) {
    const { arena } = keyspace.gate.store;
    background.tick.listen(memory.notePeak);
    background.every(1000, () => memory.read());

    info.add('Memory', () => {
      const figures = readMemoryFigures(memory, keyspace);
      return {
        used_memory: figures.usedBytes,
        used_memory_human: humanBytes(figures.usedBytes),
        used_memory_peak: figures.peakBytes,
        used_memory_peak_human: humanBytes(figures.peakBytes),
        used_memory_peak_time: Math.floor(figures.peakAtMs / 1000),
        used_memory_peak_perc: `${figures.peakPercent.toFixed(2)}%`,
        used_memory_overhead: figures.overheadBytes,
        used_memory_startup: 0,
        used_memory_dataset: figures.datasetBytes,
        used_memory_dataset_perc: `${figures.datasetPercent.toFixed(2)}%`,
        allocator_allocated: arena.usedBytes,
        allocator_active: arena.spanBytes,
        allocator_resident: arena.touchedBytes,
        // Empty pages go straight back to the system.
        allocator_muzzy: 0,
        allocator_frag_ratio: figures.arenaRatio.toFixed(2),
        allocator_frag_bytes: figures.slackBytes,
        allocator_rss_ratio: (arena.spanBytes === 0 ? 1 : arena.touchedBytes / arena.spanBytes).toFixed(2),
        allocator_rss_bytes: arena.touchedBytes - arena.spanBytes,
        mem_not_counted_for_evict: figures.uncountedBytes,
        mem_clients_slaves: figures.replicaBytes,
        mem_clients_normal: figures.normalClientBytes,
        // A table grows a bucket at a time, and a replica receives its snapshot and its stream in turn.
        mem_overhead_db_hashtable_rehashing: 0,
        mem_replica_full_sync_buffer: 0,
        mem_allocator: 'respite',
      };
    });
  },
};
