import type { Words } from '../../remote/backend/backend.ts';
import { type Plain, pairsIn, recordOf } from '../../remote/plain-reply.ts';
import { type Client, unlessRefused } from '../site/client.ts';
import { parseMonitorLine } from './monitor-line.ts';

export interface Ranking {
  readonly measure: 'microseconds' | 'bytes' | 'commands';
  /** The heaviest first. HOTKEYS does not tell a key's database. */
  readonly keys: readonly { readonly name: string; readonly db?: number; readonly weight: number }[];
}

const TOP = 20;

/** Watches for a while: with HOTKEYS where it can be used, and otherwise by counting what MONITOR reports. */
export async function sampleHotKeys(client: Client, seconds: number, signal: AbortSignal): Promise<Ranking[]> {
  const { nodes } = client;
  const start = (node: string): Promise<unknown> =>
    client
      .onNode(node, 'HOTKEYS', 'START', 'METRICS', 2, 'CPU', 'NET', 'COUNT', TOP, 'DURATION', seconds)
      .catch(unlessRefused);
  if (!(await Promise.all(nodes.map(start))).every(Boolean)) return [await countMonitored(client, seconds, signal)];
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const reportOf = async (node: string): Promise<Record<string, Plain>> => {
    const [, [report]] = await Promise.all([
      client.onNode(node, 'HOTKEYS', 'STOP'),
      client.onNode<Plain[]>(node, 'HOTKEYS', 'GET'),
    ]);
    return recordOf<Plain>(report);
  };
  const reports = await Promise.all(nodes.map(reportOf));
  const keysBy = (field: string): Ranking['keys'] =>
    heaviest(
      reports.flatMap((report) => pairsIn(report[field])).map(([name, weight]) => ({ name, weight: Number(weight) })),
    );
  return [
    { measure: 'microseconds', keys: keysBy('by-cpu-time-us') },
    { measure: 'bytes', keys: keysBy('by-net-bytes') },
  ];
}

async function countMonitored(client: Client, seconds: number, signal: AbortSignal): Promise<Ranking> {
  const keysOf = keyFinder(await client.onNode<Plain[][]>(client.nodes[0], 'COMMAND'));
  const counts = new Map<string, { name: string; db: number; weight: number }>();
  const enough = AbortSignal.any([signal, AbortSignal.timeout(1000 * seconds)]);
  const feeding = client.backend.feed(
    { nodes: client.nodes, command: ['MONITOR'] },
    ({ items, skipped }) => {
      for (const { db, words } of items.flatMap(({ reply }) => parseMonitorLine(reply) ?? [])) {
        for (const name of keysOf(words)) {
          // What is seen stands for what was skipped too.
          const weight = (counts.get(`${db} ${name}`)?.weight ?? 0) + 1 + skipped / items.length;
          counts.set(`${db} ${name}`, { name, db, weight });
        }
      }
    },
    enough,
  );
  await feeding.catch((error: Error) => {
    if (!enough.aborted) throw error;
  });
  return { measure: 'commands', keys: heaviest([...counts.values()]) };
}

/** Finds a command's keys by the positions that COMMAND gives. A script's show in the commands that it runs. */
function keyFinder(table: Plain[][]): (words: Words) => string[] {
  const positions = new Map(table.map((row) => [String(row[0]).toLowerCase(), row.slice(3, 6).map(Number)]));
  return (words) => {
    const [first = 0, last = 0, step = 1] = positions.get(words[0].toLowerCase()) ?? [];
    return first === 0
      ? []
      : words.slice(first, (last < 0 ? words.length + last : last) + 1).filter((_, at) => at % step === 0);
  };
}

function heaviest(keys: Ranking['keys']): Ranking['keys'] {
  return keys.toSorted((a, b) => b.weight - a.weight).slice(0, TOP);
}
