import { maxmemory, maxmemoryPolicy } from '../../../src/engine/memory/settings.ts';
import { startEmbedding } from '../../../src/server/embedding/start-embedding.ts';
import { toMs } from '../../scripts/command-lines.ts';
import { commandRunner, named, type Recipient } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { byName, describeKeys, MAX_SHOWN_KEYS, textOf } from '../stored-keys.ts';

export interface RankedKey {
  readonly name: string;
  /** Under an LFU policy the server keeps the frequency, and otherwise the idle time. */
  readonly frequency?: number;
  readonly idleSeconds?: number;
  readonly isEvicted?: boolean;
}

export interface FullServer {
  readonly name: string;
  readonly policy: string;
  readonly usedBytes: number;
  readonly limitBytes: number;
  readonly evictedCount: number;
  readonly keys: readonly RankedKey[];
}

export interface EvictionView {
  readonly nowMs: number;
  readonly servers: readonly FullServer[];
}

/** Large enough that the keys fill the memory, and the clients' buffers hardly matter. */
const PAGE = 'x'.repeat(60_000);
/** LFU counts in whole minutes, so the lesson starts on one. */
const START = new Date('2030-01-01T00:00:00Z');

async function startFullServer(name: string): Promise<Recipient & { look(): FullServer }> {
  const config = { maxmemory: '1mb', 'maxmemory-policy': `allkeys-${name}`, 'maxmemory-samples': 64 };
  const { server, handle } = await startEmbedding({ listen: false, clock: 'frozen', seed: 1, config });
  const { engine } = server;
  handle.clock.set(START);
  const evicted = new Set<string>();
  engine.keyspace.gate.keyDropped.listen((_, key, reason) => {
    if (reason === 'evicted' && evicted.size < MAX_SHOWN_KEYS) evicted.add(textOf(key));
  });
  const look = (): FullServer => {
    const stored = describeKeys(engine, (value, { usage }) => {
      const frequency = usage.frequency(value);
      return frequency === undefined ? { idleSeconds: usage.idleSeconds(value) } : { frequency };
    });
    for (const key of stored) evicted.delete(key.name);
    return {
      name,
      policy: engine.config.of(maxmemoryPolicy).value,
      usedBytes: engine.memory.countedBytes,
      limitBytes: Number(engine.config.of(maxmemory).value),
      evictedCount: Number(/evicted_keys:(\d+)/.exec(engine.info.render(['stats']))?.[1]),
      keys: [...stored, ...Array.from(evicted, (key) => ({ name: key, isEvicted: true }))].sort(byName),
    };
  };
  return { name, server: handle, look };
}

/** Two servers that differ only in their policy, and get the same commands. */
export async function startEviction(): Promise<Stage<EvictionView>> {
  const both = await Promise.all(['lru', 'lfu'].map(startFullServer));
  const advance = (seconds: string): void => {
    for (const { server } of both) server.clock.advance(toMs(seconds));
  };
  return {
    run: commandRunner({
      recipients: (target) => (target === undefined ? both : [named(both, target)]),
      actions: { advance },
      variables: new Map([['page', PAGE]]),
    }),
    look: async () => ({ nowMs: both[0].server.clock.now() - Number(START), servers: both.map(({ look }) => look()) }),
    close: async () => void (await Promise.all(both.map(({ server }) => server.close()))),
  };
}
