import type { Slice } from '../../../protocol/slice.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL, type Pointer } from '../../../structures/arena/pointer.ts';
import { NameTree } from './name-tree.ts';
import { HEADER_BYTES, type Postings } from './postings.ts';

/** Posting lists by name. */
export class ListTree {
  readonly lists: NameTree;
  protected readonly postings: Postings;

  constructor(postings: Postings, recordBytes = HEADER_BYTES) {
    this.lists = new NameTree(postings.arena, recordBytes);
    this.postings = postings;
  }

  /** Without the lists' blocks. */
  get bytes(): number {
    return this.lists.bytes;
  }

  findOrCreate(name: Slice): Pointer {
    const list = this.lists.find(name);
    return list === NULL ? this.lists.create(name) : list;
  }

  delete(list: Pointer): void {
    this.postings.clear(list);
    this.lists.delete(list);
  }

  compact(): Walk {
    return this.lists.compact(this.postings.relocate);
  }

  dispose(steps: number): boolean {
    return this.lists.dispose(steps, this.postings.clear);
  }
}
