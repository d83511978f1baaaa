import type { Arena } from '../../structures/arena/arena.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import type { Pointer } from '../../structures/arena/pointer.ts';
import { ChangeHooks } from '../../structures/freezing/change-hooks.ts';
import { CopyingFreezer } from '../../structures/freezing/copying-freezer.ts';
import type { Freezer } from '../../structures/freezing/freezer.ts';
import { Cell } from '../../values/cell.ts';
import type { ValueStore } from '../../values/value-store.ts';
import type { Reclaimer } from '../reclaimer.ts';
import type { ChunkQueue } from './chunk-queue.ts';

interface FrozenValue {
  readonly freezer: CopyingFreezer;
  readonly root: Pointer;
  /** The entries of deleted keys with this root, which must not be freed yet. */
  readonly deleted: Pointer[];
}

/** The huge values that a snapshot has begun to write. It watches their changes, and puts off freeing them. */
export class FrozenValues {
  readonly #arena: Arena;
  readonly #reclaimer: Reclaimer;
  readonly #cell: Cell;
  readonly #chunkBytes: number;
  readonly #hooks: ChangeHooks;
  readonly #frozen = new Set<FrozenValue>();
  readonly #byRoot = new Map<Pointer, FrozenValue>();

  constructor(store: ValueStore, reclaimer: Reclaimer, chunkBytes: number) {
    this.#arena = store.arena;
    this.#reclaimer = reclaimer;
    this.#cell = new Cell(store);
    this.#chunkBytes = chunkBytes;
    this.#hooks = new ChangeHooks(store.arena);
  }

  /** What is held in copies of allocations. */
  get heldBytes(): number {
    let bytes = this.#hooks.pins.heldBytes;
    for (const { freezer } of this.#frozen) bytes += freezer.heldBytes;
    return bytes;
  }

  /** Has `write` start on a cell's value. If that leaves a walk, the value is frozen until the returned one ends. */
  freeze(cell: Cell, output: ChunkQueue, write: (freezer: Freezer) => Walk | undefined): Walk | undefined {
    const freezer = new CopyingFreezer(this.#arena, this.#hooks, this.#chunkBytes, () => output.cut());
    const frozen: FrozenValue = { freezer, root: rootOf(cell), deleted: [] };
    this.#frozen.add(frozen);
    this.#byRoot.set(frozen.root, frozen);
    this.#watchIfNeeded();
    const rest = write(freezer);
    return rest ? this.#thawAfter(rest, frozen) : void this.#thaw(frozen);
  }

  thawAll(): void {
    this.#hooks.pins.releaseAll();
    for (const frozen of this.#frozen) this.#thaw(frozen);
  }

  *#thawAfter(rest: Walk, frozen: FrozenValue): Walk {
    yield* rest;
    this.#thaw(frozen);
  }

  #thaw(frozen: FrozenValue): void {
    frozen.freezer.release();
    this.#frozen.delete(frozen);
    // A string or list may move, and leave its address to another value.
    if (this.#byRoot.get(frozen.root) === frozen) this.#byRoot.delete(frozen.root);
    this.#watchIfNeeded();
    for (const entry of frozen.deleted) this.#reclaimer.reclaimEntry(entry);
  }

  readonly #keepsEntry = (entry: Pointer): boolean => {
    this.#cell.entry = entry;
    return this.#byRoot.get(rootOf(this.#cell))?.deleted.push(entry) !== undefined;
  };

  #watchIfNeeded(): void {
    const isNeeded = this.#frozen.size > 0;
    this.#arena.watcher = isNeeded ? this.#hooks : undefined;
    this.#reclaimer.keepsEntry = isNeeded ? this.#keepsEntry : undefined;
  }
}

/** What tells a value from others, even after a RENAME. If another's matches by chance, it is only freed later. */
function rootOf(cell: Cell): Pointer {
  return cell.value.memberTable || cell.pointer;
}
