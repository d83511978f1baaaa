import { Slice } from '../../protocol/slice.ts';
import type { Arena } from '../../structures/arena/arena.ts';
import { advance, byteOffset, NULL, type Pointer } from '../../structures/arena/pointer.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import { FORWARD, RadixTree } from '../../structures/radix-tree/radix-tree.ts';
import { packedSize, readPacked, writePacked } from '../../structures/strings/packed-string.ts';
import type { Cell } from '../../values/cell.ts';
import { ELEMENT, quantizedIn, ROOT, type Shape, TREE_OFFSET_BYTES } from './layout.ts';
import type { Quantized } from './quantization.ts';

/** Names one element until its set changes. */
export type Element = Pointer;

/** The names and attributes of the vector set in a cell. Slices are valid until the next of their kind. */
export class Elements {
  declare readonly reads: 'find' | 'seek' | 'next' | 'nameOf' | 'attributesOf' | 'attributeCount';
  readonly #cell: Cell;
  readonly #arena: Arena;
  readonly #names: RadixTree;
  readonly #name = new Slice();
  readonly #attributes = new Slice();

  constructor(cell: Cell) {
    this.#cell = cell;
    this.#arena = cell.arena;
    this.#names = new RadixTree(cell.arena, ELEMENT.fieldBytes);
  }

  get attributeCount(): number {
    return this.#arena.getInt(this.#cell.pointer, ROOT.attributeCount);
  }

  /** What the tree takes, without the elements. */
  get overheadBytes(): number {
    return this.#names.overheadBytes(this.#tree);
  }

  find(name: Slice): Element | undefined {
    return this.#names.find(this.#tree, name) || undefined;
  }

  /** The first element from a name on, or the very first. */
  seek(name?: Slice, isInclusive = true): Element | undefined {
    return (
      (name ? this.#names.seek(this.#tree, name, FORWARD, isInclusive) : this.#names.first(this.#tree)) || undefined
    );
  }

  next(element: Element): Element | undefined {
    return this.#names.next(this.#tree, element) || undefined;
  }

  nameOf(element: Element): Slice {
    return this.#names.keyOf(element, this.#name);
  }

  attributesOf(element: Element): Slice | undefined {
    const attributes = this.#arena.getPointer(element, ELEMENT.attributes);
    if (attributes === NULL) return undefined;
    return readPacked(this.#arena.block(attributes), byteOffset(attributes), this.#attributes);
  }

  vectorOf(element: Element): Pointer {
    return this.#arena.getPointer(element, ELEMENT.vector);
  }

  quantizedOf(element: Element, shape: Shape): Quantized {
    const startOf = (allocation: Pointer): Slice => allocationBytes.read(this.#arena, allocation, 0, new Slice());
    return quantizedIn(startOf(element), startOf(this.vectorOf(element)), shape);
  }

  /** Without its node. */
  bytesOf(element: Element): number {
    const attributes = this.#arena.getPointer(element, ELEMENT.attributes);
    return this.#arena.sizeOf(element) + (attributes === NULL ? 0 : this.#arena.sizeOf(attributes));
  }

  /** An element that has no vector yet, unless the name is taken. */
  create(name: Slice): Element | undefined {
    this.#arena.demand(name.length);
    return this.#names.create(this.#tree, name) || undefined;
  }

  setVector(element: Element, vector: Pointer, { norm, range }: Quantized): void {
    const { view } = this.#arena.block(element);
    this.#beforeChange(element);
    this.#arena.setPointer(element, ELEMENT.vector, vector);
    view.setFloat32(byteOffset(element) + 4 * ELEMENT.norm, norm, true);
    view.setFloat32(byteOffset(element) + 4 * ELEMENT.range, range, true);
  }

  /** An empty text removes them. */
  setAttributes(element: Element, text: Slice | undefined): void {
    const arena = this.#arena;
    const old = arena.getPointer(element, ELEMENT.attributes);
    const attributes = text?.length ? arena.allocate(packedSize(text.length)) : NULL;
    if (text?.length) writePacked(arena.block(attributes), byteOffset(attributes), text);
    if (old !== NULL) this.#free(old);
    this.#beforeChange(element);
    arena.setPointer(element, ELEMENT.attributes, attributes);
    const gained = Number(attributes !== NULL) - Number(old !== NULL);
    arena.setInt(this.#cell.pointer, ROOT.attributeCount, this.attributeCount + gained);
  }

  /** Its node is the caller's to remove. */
  delete(element: Element): void {
    this.setAttributes(element, undefined);
    this.#names.remove(this.#tree, element);
    this.#free(element);
  }

  /** Has `relocateNode` do the same for its node, and returns where the element is. */
  relocate(element: Element, relocateNode: (vector: Pointer, label: Element) => Pointer): Element {
    const moved = this.#names.relocate(this.#tree, element);
    if (this.attributesOf(moved)) this.#arena.relocateAt(moved, ELEMENT.attributes);
    this.#arena.setPointer(moved, ELEMENT.vector, relocateNode(this.vectorOf(moved), moved));
    return moved;
  }

  get #tree(): Pointer {
    return advance(this.#cell.pointer, TREE_OFFSET_BYTES);
  }

  #beforeChange(allocation: Pointer): void {
    this.#arena.watcher?.beforeChangeIn(this.#cell.pointer, allocation);
  }

  #free(allocation: Pointer): void {
    this.#beforeChange(allocation);
    this.#arena.free(allocation);
  }
}
