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
        used_memory_peak_perc: `${figures.peakPercent.toFixed(2)}%`,
        used_memory_overhead: figures.overheadBytes,
        used_memory_startup: 0,
        used_memory_dataset: figures.datasetBytes,
        used_memory_dataset_perc: `${figures.datasetPercent.toFixed(2)}%`,
        allocator_allocated: arena.usedBytes,
        allocator_active: arena.spanBytes,
        allocator_resident: arena.touchedBytes,
        allocator_frag_ratio: figures.arenaRatio.toFixed(2),
        allocator_frag_bytes: figures.slackBytes,
        mem_not_counted_for_evict: figures.uncountedBytes,
        mem_clients_slaves: figures.replicaBytes,
        mem_clients_normal: figures.normalClientBytes,
        mem_allocator: 'respite',
      };
    });
  },
};
