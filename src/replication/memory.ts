import type { Engine } from '../engine/engine.ts';
import type { History } from './history.ts';
import type { Replicas } from './master/replicas.ts';
import type { Upstream } from './replica/upstream.ts';
import { replicaIgnoreMaxmemory } from './settings.ts';

export interface MemoryParts extends Pick<Engine, 'config' | 'info' | 'memory'> {
  readonly history: History;
  readonly replicas: Replicas;
  readonly upstream: Upstream;
}

/** How replication bears on `used_memory` and on eviction. */
export function accountForMemory({ config, history, info, memory, replicas, upstream }: MemoryParts): void {
  const totalBytes = (): number => history.backlog?.memoryBytes ?? 0;
  // What slow replicas keep beyond the backlog's size must evict nothing, since each eviction adds a DEL to it.
  const laggingBytes = (): number => (replicas.all.length > 0 ? Math.max(0, totalBytes() - history.backlogBytes) : 0);
  memory.countedBuffers.push(() => totalBytes() - laggingBytes());
  memory.replicaBuffers.push(laggingBytes);
  info.add('Memory', () => ({
    mem_replication_backlog: totalBytes() - laggingBytes(),
    mem_total_replication_buffers: totalBytes(),
  }));

  const ignoresLimit = config.of(replicaIgnoreMaxmemory);
  const isTransferring = (): boolean => upstream.link?.transfer !== undefined;
  memory.evictionVetoes.add(() => upstream.master !== undefined && (ignoresLimit.value || isTransferring()));
  memory.compactionVetoes.add(isTransferring);
}
