import { encodeUtf8 } from '../../protocol/bytes.ts';
import { nameText } from '../name-text.ts';
import { type BigKey, BigKeys, type Thresholds } from './big-keys.ts';
import { type ExpiryReport, ExpiryTimes } from './expiry-times.ts';
import type { Inspection } from './inspection.ts';
import type { KeyFacts, KeySource } from './key-source.ts';
import { Prefixes, type PrefixRule, type PrefixUsage, type Usage } from './prefixes.ts';

export interface ReportOptions {
  readonly thresholds: Thresholds;
  readonly prefixRule: PrefixRule;
  /** How many big keys and prefixes are listed. */
  readonly top: number;
}

export const DEFAULT_REPORT_OPTIONS: ReportOptions = {
  thresholds: { stringBytes: 10 * 1024, elements: 5000 },
  prefixRule: { separator: ':', depth: 1 },
  top: 50,
};

/** What every format shows, and the JSON format exactly. All of its text is printable. */
export interface Report extends Usage {
  readonly source: string;
  readonly takenAt: string;
  readonly memory: KeySource['memory'];
  readonly notes: string[];
  /** The masters of a cluster, and empty for anything else. */
  readonly nodes: (Usage & { readonly node: string })[];
  readonly databases: (Usage & { readonly db: number })[];
  readonly types: (Usage & { readonly type: string })[];
  readonly prefixes: { readonly largest: PrefixUsage[]; readonly others: Usage; readonly maxErrorBytes: number };
  readonly bigKeys: { readonly thresholds: Thresholds; readonly count: number; readonly largest: BigKey[] };
  readonly expiry: ExpiryReport;
}

/** Reads every key once, and keeps only totals and the largest. */
export async function buildReport(
  { name, parts, notes: knownNotes }: Inspection,
  { thresholds, prefixRule, top }: ReportOptions,
  onProgress: (share: number, keys: number) => void,
): Promise<Report> {
  const [databases, types] = [new Map<number, Usage>(), new Map<string, Usage>()];
  const [bigKeys, prefixes, expiryTimes] = [new BigKeys(thresholds, top), new Prefixes(prefixRule), new ExpiryTimes()];
  const total = { keys: 0, memoryBytes: 0 };
  const notes = [...knownNotes];
  const nodes: Report['nodes'] = [];
  let takenAtMs: number | undefined;
  const addKey = (facts: KeyFacts, nodeUsage: Usage): void => {
    for (const usage of [total, nodeUsage, usageOf(databases, facts.db), usageOf(types, facts.type)]) {
      usage.keys++;
      usage.memoryBytes += facts.memoryBytes;
    }
    bigKeys.add(facts);
    prefixes.add(facts.name, facts.memoryBytes);
    if (facts.expiresAtMs !== null) expiryTimes.add(facts.expiresAtMs - (takenAtMs ?? 0));
  };
  for (const [index, { source, node }] of parts.entries()) {
    const usage = { keys: 0, memoryBytes: 0 };
    const reading = source.read({
      takenAt(timeMs) {
        // Every node's times count from one moment, so that keys which expire together are seen to.
        if (total.keys === 0) takenAtMs = timeMs;
      },
      key: (facts) => addKey(facts, usage),
      note: (text) => notes.push(text),
      progress: (share) => onProgress((index + share) / parts.length, total.keys),
    });
    await reading.catch((cause) => {
      throw node === undefined
        ? cause
        : new Error(`Could not read the cluster's master ${node}. ${cause.message}`, { cause });
    });
    if (node !== undefined) nodes.push({ node: printable(node), ...usage });
  }
  const largest = prefixes.largest(top);
  const rest = (figure: keyof Usage): number => largest.reduce((left, usage) => left - usage[figure], total[figure]);
  return {
    source: printable(name),
    takenAt: new Date(takenAtMs ?? 0).toISOString(),
    memory: parts.some(({ source }) => source.memory === 'estimated') ? 'estimated' : 'measured',
    ...total,
    notes: notes.map(printable),
    nodes,
    databases: Array.from(databases, ([db, usage]) => ({ db, ...usage })).sort((a, b) => a.db - b.db),
    types: Array.from(types, ([type, usage]) => ({ type, ...usage })).sort((a, b) => b.memoryBytes - a.memoryBytes),
    prefixes: {
      largest,
      others: { keys: rest('keys'), memoryBytes: rest('memoryBytes') },
      maxErrorBytes: prefixes.maxErrorBytes,
    },
    bigKeys: { thresholds, count: bigKeys.count, largest: bigKeys.largest() },
    expiry: expiryTimes.report(),
  };
}

function printable(text: string): string {
  return nameText(encodeUtf8(text));
}

function usageOf<Group>(groups: Map<Group, Usage>, group: Group): Usage {
  const usage = groups.get(group) ?? { keys: 0, memoryBytes: 0 };
  if (usage.keys === 0) groups.set(group, usage);
  return usage;
}
