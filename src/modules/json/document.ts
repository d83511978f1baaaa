import type { HeapBudget } from '../../engine/memory/heap-budget.ts';
import { Slice } from '../../protocol/slice.ts';
import { finishWalk, type Walk } from '../../structures/arena/evacuation.ts';
import { NULL } from '../../structures/arena/pointer.ts';
import type { Freezer, FrozenBytes } from '../../structures/freezing/freezer.ts';
import type { Digest } from '../../values/digest.ts';
import { Value } from '../../values/value.ts';
import type { JsonPath } from './path/path.ts';
import { Selection, type Visitor } from './path/selection.ts';
import { COUNT, ROOT_BYTES, TEXT_BOUND, TREE, USED_EIGHTS } from './storage/allocations.ts';
import type { Builder } from './storage/builder.ts';
import { TOO_BIG } from './storage/editor.ts';
import { MAX_TEXT_BYTES, MAX_TEXT_PER_BYTE } from './storage/encoding.ts';
import { JsonNode } from './storage/node.ts';
import { freeSome, Relocation } from './storage/upkeep.ts';
import type { FloatPrecision } from './text/floats.ts';
import { PiecewiseText } from './text/piecewise-text.ts';
import { type Workspace, workspaceOf } from './workspace.ts';

/** A path may take this many steps, and so many more for each byte of the document. */
const FREE_STEPS = 2 ** 22;
const STEPS_PER_BYTE = 64;

/** A JSON document. `storage/` has its layout. */
export class Json extends Value {
  declare readonly reads: 'root' | 'nodeAt' | 'select' | 'textOf' | 'freezeText' | 'workspace';
  readonly encoding = 'raw';
  readonly isSpent = false;
  readonly workspace: Workspace = workspaceOf(this.cell.store);

  /** The entries of its outermost container, or else 1. */
  get length(): number {
    const { root } = this;
    return root.isContainer ? root.count : 1;
  }

  get root(): JsonNode {
    const node = new JsonNode(this.cell.store, this.cell.pointer, false);
    node.seek(0);
    return node;
  }

  /** The node with this `trail`, which must exist. */
  nodeAt(trail: readonly number[]): JsonNode {
    let node = this.root;
    for (const position of trail) {
      node = node.entries();
      node.seek(position);
    }
    return node;
  }

  /**
   * Visits a path's matches. A node is valid during its visit. Throws a CommandError if the path takes work out of all
   * proportion to the document, unless it `mustFinish`.
   */
  select(path: JsonPath, visit: Visitor, mustFinish = false): void {
    const { root } = this;
    const maxSteps = mustFinish ? Infinity : FREE_STEPS + STEPS_PER_BYTE * this.memoryBytes();
    new Selection(root, this.workspace.regexes, maxSteps).walk(root, path.steps, 0, visit);
  }

  /** Valid until any document is printed again. */
  textOf(node: JsonNode): Slice {
    const { printer } = this.workspace;
    printer.clear();
    printer.value(node);
    const text = new Slice(printer.buffer.block, 0, printer.buffer.length);
    // A large buffer is let go now, and lasts only as long as the text is used.
    printer.clear();
    return text;
  }

  /** The whole text as it is now, after a walk that counts it. */
  freezeText(freezer: Freezer): Walk<FrozenBytes> {
    const { pointer } = this.cell;
    return new PiecewiseText(this.workspace.printer, freezer.allocations(pointer), pointer).measure();
  }

  /** Fills an empty document from JSON text, and returns its depth. Throws a CommandError. */
  parse(text: Slice, precision?: FloatPrecision): number {
    return this.fill(() => this.workspace.parser.parse(text, precision));
  }

  /** Fills an empty document with the one value that `build` writes. */
  fill<Result>(build: (builder: Builder) => Result): Result {
    return this.edit(({ builder, editor }) => {
      const result = build(builder);
      editor.plant(this.cell.pointer);
      editor.addedBytes += this.memoryBytes();
      return result;
    });
  }

  /** Runs changes through the workspace's editor. If they throw, the document is as it was. */
  edit<Result>(change: (workspace: Workspace) => Result, heap?: HeapBudget): Result {
    const { workspace } = this;
    const { journal, builder, editor } = workspace;
    return journal.atomically(() => {
      journal.enter(this.cell.pointer);
      editor.addedBytes = 0;
      try {
        const result = change(workspace);
        this.#limitText(editor.addedBytes);
        return result;
      } finally {
        builder.clear();
      }
    }, heap);
  }

  initialize(): void {
    const { arena } = this.cell;
    const root = arena.allocateZeroed(ROOT_BYTES);
    arena.setInt(root, USED_EIGHTS, ROOT_BYTES / 8);
    this.cell.pointer = root;
  }

  copyTo(target: Json): void {
    const { arena, pointer } = this.cell;
    target.edit(({ journal }) => {
      arena.setPointer(target.cell.pointer, TREE, journal.copyTree(arena.getPointer(pointer, TREE)));
      for (const word of [COUNT, TEXT_BOUND]) arena.setInt(target.cell.pointer, word, arena.getInt(pointer, word));
    });
  }

  addTo(digest: Digest): void {
    digest.mix(this.textOf(this.root));
  }

  memoryBytes(): number {
    return 8 * this.cell.arena.getInt(this.cell.pointer, USED_EIGHTS);
  }

  compact(): Walk | undefined {
    const relocation = new Relocation(this.cell.arena);
    this.cell.relocate();
    return relocation.step(this.cell.pointer) ? undefined : this.#compactRest(relocation);
  }

  dispose(steps: number): boolean {
    const { arena, pointer: root } = this.cell;
    const tree = arena.getPointer(root, TREE);
    // Most documents are one leaf, which need not be searched for pointers.
    if (tree !== NULL && this.memoryBytes() === ROOT_BYTES + arena.sizeOf(tree)) {
      arena.free(tree);
      arena.free(root);
      return true;
    }
    return freeSome(arena, root, steps) >= 0;
  }

  *#compactRest(relocation: Relocation): Walk {
    while (!relocation.step(this.cell.pointer)) yield;
  }

  /** The root keeps a bound on the text's length, so that the text is counted only when that nears the limit. */
  #limitText(addedBytes: number): void {
    const { arena, pointer, store } = this.cell;
    let bound = arena.getInt(pointer, TEXT_BOUND) + MAX_TEXT_PER_BYTE * addedBytes;
    if (bound > MAX_TEXT_BYTES) bound = finishWalk(this.freezeText(store.stillFreezer)).length;
    if (bound > MAX_TEXT_BYTES) throw TOO_BIG;
    arena.setInt(pointer, TEXT_BOUND, bound);
  }
}
