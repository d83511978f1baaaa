import type { MemoryReading, MemoryUsage } from '../../engine/memory/memory-usage.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';

/** What INFO and MEMORY both say of memory. */
export interface MemoryFigures extends MemoryReading {
  /** Buffers and the databases' own tables. */
  readonly overheadBytes: number;
  readonly datasetBytes: number;
  readonly datasetPercent: number;
  readonly peakPercent: number;
  /** The arena's spans, over what is allocated in them. */
  readonly arenaRatio: number;
  /** The part of those spans that is not allocated. */
  readonly slackBytes: number;
}

export function readMemoryFigures(memory: MemoryUsage, { databases, gate }: Keyspace): MemoryFigures {
  const reading = memory.read();
  const { usedBytes, peakBytes } = reading;
  const { arena } = gate.store;
  const tableBytes = databases.reduce((sum, db) => sum + db.keys.overheadBytes + db.keys.ttls.overheadBytes, 0);
  const overheadBytes = usedBytes - arena.usedBytes + tableBytes;
  const datasetBytes = usedBytes - overheadBytes;
  return {
    ...reading,
    overheadBytes,
    datasetBytes,
    datasetPercent: usedBytes === 0 ? 0 : (datasetBytes * 100) / usedBytes,
    peakPercent: peakBytes === 0 ? 100 : (usedBytes * 100) / peakBytes,
    arenaRatio: arena.usedBytes === 0 ? 1 : arena.spanBytes / arena.usedBytes,
    slackBytes: arena.spanBytes - arena.usedBytes,
  };
}

/** As in "512B" and "1.07M". */
export function humanBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  const power = Math.min(5, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** power).toFixed(2)}${'BKMGTP'[power]}`;
}
