import { useMemo } from 'preact/hooks';
import { fieldsIn } from '../../remote/ask.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';

/** The figures of all watched nodes together. A rate is for each second, and null until there is one. */
export interface Sample {
  readonly atMs: number;
  readonly commands: number | null;
  readonly hitRatio: number | null;
  readonly evictions: number | null;
  readonly expiries: number | null;
  readonly bytesIn: number | null;
  readonly bytesOut: number | null;
  readonly memory: number | null;
  readonly memoryLimit: number | null;
  readonly clients: number | null;
  readonly blocked: number | null;
}

/** Each node's INFO at one moment. One that did not answer has none. */
interface Reading {
  readonly atMs: number;
  readonly infos: readonly (ReadonlyMap<string, string> | undefined)[];
}

const EVERY_MS = 1000;
const MAX_SAMPLES = 300;

export function useSamples(): { samples: readonly Sample[]; error: Error | undefined } {
  const { client } = useSite();
  const { backend, nodes } = client;
  const history = useMemo(
    () => ({ samples: [] as Sample[], last: undefined as Reading | undefined }),
    [backend, String(nodes)],
  );
  const { error } = useLoad(
    async () => {
      const outcomes = await Promise.allSettled(nodes.map((node) => client.onNode(node, 'INFO')));
      const infos = outcomes.map((outcome) =>
        outcome.status === 'fulfilled' ? fieldsIn({ type: 'status', value: outcome.value }) : undefined,
      );
      const reading = { atMs: Date.now(), infos };
      history.samples = [...history.samples, sampleOf(reading, history.last)].slice(-MAX_SAMPLES);
      history.last = reading;
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    },
    [history],
    EVERY_MS,
  );
  return { samples: history.samples, error };
}

function sampleOf({ atMs, infos }: Reading, before: Reading | undefined): Sample {
  const sum = (values: number[]): number | null => (values.length === 0 ? null : values.reduce((a, b) => a + b));
  const level = (field: string): number | null =>
    sum(infos.flatMap((info) => (info?.has(field) ? Number(info.get(field)) : [])));
  // A counter that has gone down, after a restart or a reset, gives no rate.
  const rate = (field: string): number | null =>
    sum(
      infos.flatMap((info, at) => {
        const growth = Number(info?.get(field)) - Number(before?.infos[at]?.get(field));
        return before && growth >= 0 ? (1000 * growth) / Math.max(1, atMs - before.atMs) : [];
      }),
    );
  const [hits, misses] = [rate('keyspace_hits') ?? 0, rate('keyspace_misses') ?? 0];
  return {
    atMs,
    commands: rate('total_commands_processed'),
    hitRatio: hits + misses > 0 ? (100 * hits) / (hits + misses) : null,
    evictions: rate('evicted_keys'),
    expiries: rate('expired_keys'),
    bytesIn: rate('total_net_input_bytes'),
    bytesOut: rate('total_net_output_bytes'),
    memory: level('used_memory'),
    memoryLimit: level('maxmemory') || null,
    clients: level('connected_clients'),
    blocked: level('blocked_clients'),
  };
}
