import type { Arena } from '../arena/arena.ts';
import type { ChangeWatcher } from '../arena/change-watcher.ts';
import type { Pointer } from '../arena/pointer.ts';
import { Pins } from './pins.ts';

/** What to do just before each piece of a frozen value changes. While there are any, this is the arena's watcher. */
export class ChangeHooks implements ChangeWatcher {
  readonly pins: Pins;
  readonly tables = new Map<Pointer, (bucketIndex: number) => void>();
  readonly listNodes = new Map<Pointer, () => void>();
  readonly trees = new Map<Pointer, (record: Pointer, isNew: boolean) => void>();
  readonly roots = new Map<Pointer, (allocation: Pointer) => void>();

  constructor(arena: Arena) {
    this.pins = new Pins(arena);
  }

  beforeBucket(table: Pointer, index: number): void {
    this.tables.get(table)?.(index);
  }

  beforeListNode(node: Pointer): void {
    this.listNodes.get(node)?.();
  }

  beforeRecord(tree: Pointer, record: Pointer, isNew: boolean): void {
    this.trees.get(tree)?.(record, isNew);
  }

  beforeChangeIn(root: Pointer, allocation: Pointer): void {
    this.roots.get(root)?.(allocation);
  }

  beforeChange(allocation: Pointer, start?: number, end?: number): void {
    this.pins.beforeChange(allocation, start, end);
  }

  takesOver(allocation: Pointer): boolean {
    return this.pins.takesOver(allocation);
  }
}
