import type { Arena } from '../../structures/arena/arena.ts';
import { oneForEach } from '../one-for-each.ts';
import { Summary } from './query/summary.ts';
import { ChunkTree } from './storage/chunk-tree.ts';
import { LabelIndex } from './storage/label-index.ts';
import { Samples } from './storage/samples.ts';

/** What all series in one arena share: the label index, and scratch space. */
export class Workspace {
  readonly labelIndex: LabelIndex;
  readonly compressedChunks: ChunkTree;
  readonly plainChunks: ChunkTree;
  /** The decoded chunks of a query: one that it scans, and one in which it looks for the samples around a bucket. */
  readonly scanned = new Samples();
  readonly surrounding = new Samples();
  readonly summary = new Summary();

  constructor(arena: Arena) {
    this.labelIndex = new LabelIndex(arena);
    this.compressedChunks = new ChunkTree(arena, true);
    this.plainChunks = new ChunkTree(arena, false);
  }
}

export const workspaceOf = oneForEach((arena: Arena) => new Workspace(arena));
