import type { KeySource } from './key-source.ts';
import { countText } from './wording.ts';

export const ONE_NODE = "This is one node of a cluster: the other shards' keys are not counted.";

export interface Part {
  readonly source: KeySource;
  /** Which master it is, in a cluster. */
  readonly node?: string;
}

/** What a report covers: one source of keys, or one for each master of a cluster. */
export interface Inspection {
  /** Holds no password. */
  readonly name: string;
  readonly parts: readonly Part[];
  /** What the reader should know about what is and is not counted. */
  readonly notes: readonly string[];
}

export function wholeCluster(name: string, masters: readonly Required<Part>[]): Inspection {
  if (masters.length === 0) throw new Error(`The cluster of ${name} has no master`);
  const parts = masters.toSorted((a, b) => a.node.localeCompare(b.node, 'en', { numeric: true }));
  return {
    name,
    parts,
    notes: [`This covers the whole cluster: ${countText(parts.length, 'master')}, without replicas.`],
  };
}
