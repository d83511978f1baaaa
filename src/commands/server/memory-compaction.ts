import type { Engine } from '../../engine/engine.ts';
import { Compactor } from '../../engine/memory/compactor.ts';

/** Starts a compactor, and reports it in the fields that Redis has for active defragmentation. */
export function installCompactor(engine: Engine): Compactor {
  const { info, keyspace, stats } = engine;
  const { relocations } = keyspace.gate.store.arena;
  const compactor = new Compactor(engine);
  let atReset = { ...relocations };
  stats.wasReset.listen(() => {
    atReset = { ...relocations };
    compactor.running.reset();
  });
  info.add('Memory', () => ({ active_defrag_running: Number(compactor.isRunning) }));
  info.add('Stats', () => {
    const hits = relocations.moves - atReset.moves;
    return {
      active_defrag_hits: hits,
      active_defrag_misses: relocations.visits - atReset.visits - hits,
      active_defrag_key_hits: keyspace.gate.stats.compactedKeys,
      active_defrag_key_misses: keyspace.gate.stats.uncompactedKeys,
      total_active_defrag_time: compactor.running.totalMs,
      current_active_defrag_time: compactor.running.currentMs,
    };
  });
  return compactor;
}
