import { concatBytes } from '../../../protocol/bytes.ts';
import { Slice } from '../../../protocol/slice.ts';
import type { Arena } from '../../../structures/arena/arena.ts';
import type { Walk } from '../../../structures/arena/evacuation.ts';
import { NULL } from '../../../structures/arena/pointer.ts';
import { Xxh3 } from '../../../structures/xxh3/xxh3.ts';
import { VectorIndex } from '../../vectors/vector-index.ts';
import type { VectorOptions } from '../schema/definition.ts';
import type { Numbering } from './numbering.ts';

const MIN_LABELS = 16;

/**
 * What a document's record keeps of its vectors: nothing, or their label and the two halves of their digest. A label
 * stays while the document's number changes, so vectors that are written again as they were keep their place in the
 * graph, which is costly to find.
 */
export type HeldVectors = number[];

export class VectorField {
  /** Made with the first vector. It knows documents by their labels. */
  index: VectorIndex | undefined = undefined;
  readonly #arena: Arena;
  readonly #options: VectorOptions;
  readonly #digests = new Xxh3();
  /** A word for each label: its document's number, or minus the next free label. */
  #documents = NULL;
  #labelEnd = 1;
  #freeLabel = 0;

  constructor(arena: Arena, options: VectorOptions) {
    this.#arena = arena;
    this.#options = options;
  }

  get bytes(): number {
    return (this.index?.usedBytes ?? 0) + this.#labelEnd * 4 - 4;
  }

  documentOf(label: number): number {
    return this.#arena.getInt(this.#documents, label);
  }

  setDocument([label]: HeldVectors, document: number): void {
    if (label !== undefined) this.#arena.setInt(this.#documents, label, document);
  }

  /** Makes `held` stand for these vectors. If memory is refused, it must be given to `remove`. */
  update(held: HeldVectors, blobs: readonly Slice[]): void {
    if (blobs.length === 0) return this.remove(held);
    const { high, low } = this.#digests.hash(
      blobs.length === 1 ? blobs[0] : Slice.of(concatBytes(blobs.map((blob) => blob.toBuffer()))),
    );
    if (held[1] === high && held[2] === low) return;
    this.remove(held);
    const { algorithm, m, efConstruction } = this.#options;
    const hnsw = algorithm === 'HNSW' ? { m, efConstruction } : undefined;
    this.index ??= new VectorIndex(this.#arena, { ...this.#options, hnsw });
    held.push(this.#takeLabel(), high, low);
    for (const blob of blobs) this.index.add(held[0], blob);
  }

  remove(held: HeldVectors): void {
    const [label] = held.splice(0);
    if (label === undefined) return;
    this.index?.delete(label);
    this.#arena.setInt(this.#documents, label, -this.#freeLabel);
    this.#freeLabel = label;
  }

  /** At the start of a generation. */
  renumber(numbering: Numbering): void {
    for (let label = 1; label < this.#labelEnd; label++) {
      const old = this.documentOf(label);
      if (old > 0) this.#arena.setInt(this.#documents, label, numbering.fromOld(old));
    }
  }

  *compact(): Walk {
    if (this.#documents !== NULL) this.#documents = this.#arena.relocate(this.#documents);
    if (this.index) yield* this.index.compact();
  }

  dispose(steps: number): boolean {
    if (this.index && !this.index.dispose(steps)) return false;
    if (this.#documents !== NULL) this.#arena.free(this.#documents);
    this.index = undefined;
    this.#documents = NULL;
    return true;
  }

  #takeLabel(): number {
    const arena = this.#arena;
    const label = this.#freeLabel;
    if (label !== 0) {
      this.#freeLabel = Math.abs(this.documentOf(label));
      return label;
    }
    const usedBytes = this.#labelEnd * 4;
    if (this.#documents === NULL) this.#documents = arena.allocate(MIN_LABELS * 4);
    else if (usedBytes >= arena.sizeOf(this.#documents))
      this.#documents = arena.resize(this.#documents, usedBytes * 2, usedBytes);
    return this.#labelEnd++;
  }
}
