import { zeroBytes } from '../../protocol/bytes.ts';
import type { ChangeWatcher } from './change-watcher.ts';
import { type EvacuationPlan, planEvacuation, type Walk } from './evacuation.ts';
import { Memory } from './memory.ts';
import { type PageSource, Pages } from './pages.ts';
import { advance, NULL, PAGE_BYTES, type Pointer, wordOffset } from './pointer.ts';
import { CLASS_COUNT, classBytes, classOf, MAX_CLASS_BYTES, roundedSize, slabBytes } from './size-classes.ts';
import { SlotCache } from './slot-cache.ts';
import { chunksFor, type Span, SpanLists, WHOLE } from './span.ts';

export { PAGE_BYTES };

/** The system refused a page, or the arena's address space is full. The arena is unchanged. */
export class OutOfMemoryError extends Error {}

/** What a reservation adds for the new slabs and table segments that one step of a write may open. */
const RESERVE_SLACK_BYTES = 128 * 1024;
const RESERVE_PIECE_BYTES = PAGE_BYTES / 4;
/** Returning a page and taking it again cost a garbage collection each, which less than this is not worth. */
const MIN_TRIMMED_BYTES = 2 * 1024 * 1024;

const PLAIN_PAGES: PageSource = { acquire: (bytes) => zeroBytes(bytes), release: () => {} };

/**
 * All data of one server, off the JavaScript heap. Allocations are aligned to 8 bytes and start out
 * uninitialized. Each has one owner, which knows every pointer to it and so can move it.
 */
export class Arena extends Memory {
  /** The sum of all live allocations, at their rounded sizes. */
  usedBytes = 0;
  /** Changes whenever the value word or encoding of any key's entry does. */
  entryVersion = 0;
  /** Set while a snapshot has a huge value frozen. */
  watcher: ChangeWatcher | undefined;
  /** All the spans that allocations have ever needed, but for those that `relocate` made. */
  grownBytes = 0;
  /** How much more the data is expected to need soon. `trimPage` keeps a page of which less is resident. */
  spareBytes = 0;
  /** The most that `reserve` has promised since a write last reset this, less the large allocations since. */
  promisedBytes = 0;
  /** Called after an allocation has needed a span. It must not allocate. */
  onGrowth = (): void => {};
  /** Running totals of `relocate`: its calls, those that moved something, and how much. */
  readonly relocations = { visits: 0, moves: 0, movedBytes: 0 };
  readonly #pages: Pages;
  /** For each size class, the slabs that have a free slot. */
  readonly #openSlabs = new SpanLists(CLASS_COUNT);
  /** Slabs that stayed open when they became empty. */
  readonly #keptSlabs = new Set<Span>();
  readonly #evacuating = new Set<Span>();
  readonly #freedSlots = new SlotCache(this);
  /** From a plan to its end, every freed slot must go back to its slab. */
  #isCompacting = false;
  /** How much `reserve` may promise without looking. */
  #headroomBytes = -1;

  constructor(source: PageSource = PLAIN_PAGES) {
    const pages = new Pages(source);
    super(pages);
    this.#pages = pages;
  }

  /** Bytes taken from the system, used or not. */
  get mappedBytes(): number {
    return this.#pages.mappedBytes;
  }

  /** The part of `mappedBytes` that has ever been in use, and so is resident. */
  get touchedBytes(): number {
    return this.#pages.touchedBytes;
  }

  /** The part of `touchedBytes` that is in slabs and large allocations. */
  get spanBytes(): number {
    return this.#pages.takenBytes;
  }

  /** The free slots of slabs, but for those of empty ones, which are closed without moving anything. */
  get slackBytes(): number {
    let bytes = this.spanBytes - this.usedBytes;
    for (const slab of this.#keptSlabs) if (slab.usedSlots === 0) bytes -= slab.bytes;
    return bytes;
  }

  /** What `planEvacuation` can gain by renewing the youngest page. */
  get youngestIdleBytes(): number {
    return this.#pages.youngestIdleBytes;
  }

  allocate(bytes: number): Pointer {
    const pointer = this.#tryAllocate(bytes);
    if (pointer === NULL) throw new OutOfMemoryError(`cannot allocate ${bytes} bytes`);
    return pointer;
  }

  allocateZeroed(bytes: number): Pointer {
    const pointer = this.allocate(bytes);
    const start = wordOffset(pointer);
    this.words(pointer).fill(0, start, start + ((bytes + 3) >> 2));
    return pointer;
  }

  free(pointer: Pointer): void {
    if (this.watcher?.takesOver(pointer)) return;
    const sizeClass = this.#pages.classAt(pointer);
    this.usedBytes -= this.#sizeIn(sizeClass, pointer);
    if (this.#isCompacting || !this.#freedSlots.put(sizeClass, pointer)) this.#giveBack(pointer);
  }

  /** The usable size of an allocation. */
  sizeOf(pointer: Pointer): number {
    return this.#sizeIn(this.#pages.classAt(pointer), pointer);
  }

  /** Fits an allocation to `bytes`, keeping its first `keepBytes`. It may move. Shrinking never fails. */
  resize(pointer: Pointer, bytes: number, keepBytes: number): Pointer {
    const size = this.sizeOf(pointer);
    if (bytes <= size && roundedSize(bytes) === size) return pointer;
    const moved = bytes > size ? this.allocate(bytes) : this.#tryAllocate(bytes);
    if (moved === NULL) return pointer;
    this.copy(pointer, moved, keepBytes);
    this.free(pointer);
    return moved;
  }

  /**
   * Marks the spans whose emptying would make the arena compact. Their allocations move with `relocate`.
   * Only whole pages can go back to the system, so `renews` has the youngest exchanged for an untouched one.
   */
  planEvacuation(renews = false): Walk<EvacuationPlan> {
    this.#isCompacting = true;
    this.#closeEmptySlabs();
    if (renews && this.youngestIdleBytes > 0) this.#pages.divided[this.#pages.divided.length - 1].isRetiring = true;
    this.#headroomBytes = -1;
    return planEvacuation(this.#pages, (span) => {
      if (span.sizeClass !== WHOLE && span.usedSlots < span.slotCount) this.#openSlabs.remove(span.sizeClass, span);
      this.#keptSlabs.delete(span);
      span.isEvacuating = true;
      this.#evacuating.add(span);
    });
  }

  isMarked(pointer: Pointer): boolean {
    return this.#pages.spanAt(pointer).isEvacuating;
  }

  /** Moves an allocation if its span is marked, and returns where it is. It keeps its size. This never fails. */
  relocate(pointer: Pointer): Pointer {
    this.relocations.visits++;
    const span = this.#pages.spanAt(pointer);
    if (!span.isEvacuating) return pointer;
    const bytes = span.slotBytes;
    const moved =
      span.sizeClass === WHOLE && !this.#pages.isRetiring(span) && !this.#pages.findBelow(span)
        ? this.#slide(span)
        : this.#move(pointer, bytes);
    if (moved === pointer) return pointer;
    this.relocations.moves++;
    this.relocations.movedBytes += bytes;
    return moved;
  }

  /** Relocates what a field points at, and returns where that is. */
  relocateAt(owner: Pointer, word: number): Pointer {
    const pointer = this.getPointer(owner, word);
    const moved = this.relocate(pointer);
    if (moved !== pointer) this.setPointer(owner, word, moved);
    return moved;
  }

  /** Puts the marked spans that did not become empty back to use. */
  endEvacuation(): void {
    this.#isCompacting = false;
    for (const span of this.#evacuating) {
      span.isEvacuating = false;
      if (span.sizeClass !== WHOLE && span.usedSlots < span.slotCount) this.#openSlabs.add(span.sizeClass, span);
    }
    this.#evacuating.clear();
    for (const page of this.#pages.divided) page.isRetiring &&= page.isEmpty;
  }

  /** A new allocation with the first `bytes` of another. */
  duplicate(pointer: Pointer, bytes: number): Pointer {
    const twin = this.allocate(bytes);
    this.copy(pointer, twin, bytes);
    return twin;
  }

  /**
   * Takes enough from the system for allocations of `totalBytes`, none over `largestBytes`, so that a
   * write can be refused before it changes anything. The promise holds until the next `trim`.
   */
  reserve(totalBytes: number, largestBytes = totalBytes): boolean {
    if (totalBytes > this.promisedBytes) this.promisedBytes = totalBytes;
    if (totalBytes <= this.#headroomBytes) return true;
    if (totalBytes > RESERVE_PIECE_BYTES) return this.#reserveInPieces(totalBytes, largestBytes);
    const span = this.#findFree(totalBytes + RESERVE_SLACK_BYTES);
    if (span) this.#headroomBytes = span.bytes - RESERVE_SLACK_BYTES;
    return span !== undefined;
  }

  /** Like `reserve`, but a refusal is thrown. */
  demand(totalBytes: number, largestBytes = totalBytes): void {
    if (!this.reserve(totalBytes, largestBytes)) throw new OutOfMemoryError(`cannot reserve ${totalBytes} bytes`);
  }

  /** Puts another source in front of the present one. It is also given back the pages that were taken before. */
  wrapPageSource(wrap: (source: PageSource) => PageSource): void {
    this.#pages.wrapSource(wrap);
  }

  /** Gives up every page, used or not. */
  releaseAll(): void {
    this.#closeEmptySlabs();
    this.#pages.releaseAll();
  }

  /** Returns empty pages to the system. */
  trim(): void {
    while (this.#releasePage(0));
  }

  /** Returns one empty page to the system if enough of it is resident, and tells whether it did. */
  readonly trimPage = (): boolean => this.#releasePage(Math.max(MIN_TRIMMED_BYTES, this.spareBytes));

  #releasePage(minResidentBytes: number): boolean {
    this.#closeEmptySlabs();
    this.#headroomBytes = -1;
    return this.#pages.releaseEmpty(minResidentBytes);
  }

  #sizeIn(sizeClass: number, pointer: Pointer): number {
    return sizeClass === WHOLE ? this.#pages.spanAt(pointer).slotBytes : classBytes(sizeClass);
  }

  #tryAllocate(bytes: number): Pointer {
    if (bytes > MAX_CLASS_BYTES) return this.#allocateWhole(bytes);
    const sizeClass = classOf(bytes);
    const cached = this.#freedSlots.take(sizeClass);
    if (cached !== NULL) {
      this.usedBytes += classBytes(sizeClass);
      return cached;
    }
    const slab = this.#openSlabs.heads[sizeClass] ?? this.#openSlab(sizeClass);
    if (!slab) return NULL;
    let pointer = slab.freeSlot;
    if (pointer === NULL) {
      pointer = slab.freshSlot;
      slab.freshSlot = advance(pointer, slab.slotBytes);
    } else {
      slab.freeSlot = this.getPointer(pointer, 0);
    }
    if (++slab.usedSlots === slab.slotCount) this.#openSlabs.remove(sizeClass, slab);
    this.usedBytes += slab.slotBytes;
    return pointer;
  }

  #giveBack(pointer: Pointer): void {
    const span = this.#pages.spanAt(pointer);
    if (span.isEvacuating) return this.#leave(span, pointer);
    if (span.sizeClass === WHOLE) return this.#pages.give(span);
    this.setPointer(pointer, 0, span.freeSlot);
    span.freeSlot = pointer;
    if (span.usedSlots-- === span.slotCount) this.#openSlabs.add(span.sizeClass, span);
    if (span.usedSlots > 0) return;
    // The last open slab of a class stays, or one key set and deleted in turn would open and close it each time.
    if (span.next || span.previous) this.#closeSlab(span);
    else this.#keptSlabs.add(span);
  }

  #allocateWhole(bytes: number): Pointer {
    const span = this.#takeSpan(bytes, WHOLE);
    if (!span) return NULL;
    this.promisedBytes = Math.max(0, this.promisedBytes - bytes);
    span.slotBytes = span.bytes;
    this.usedBytes += span.slotBytes;
    return span.pointer;
  }

  #openSlab(sizeClass: number): Span | undefined {
    const slotBytes = classBytes(sizeClass);
    const slab = this.#takeSpan(this.#affordableSlabBytes(slotBytes), sizeClass);
    if (!slab) return undefined;
    slab.slotBytes = slotBytes;
    slab.slotCount = Math.floor(slab.bytes / slotBytes);
    slab.freeSlot = NULL;
    slab.freshSlot = slab.pointer;
    this.#openSlabs.add(sizeClass, slab);
    return slab;
  }

  /** A slab is as small as can be when the spare slots of a usual one would take memory that was promised. */
  #affordableSlabBytes(slotBytes: number): number {
    const usualBytes = slabBytes(slotBytes);
    if (this.#isCompacting) return usualBytes;
    const keptBytes = Math.min(this.promisedBytes, RESERVE_PIECE_BYTES) + RESERVE_SLACK_BYTES;
    return this.#pages.findFree(chunksFor(usualBytes + keptBytes)) ? usualBytes : slotBytes;
  }

  #findFree(bytes: number): Span | undefined {
    const span = this.#pages.findFree(chunksFor(bytes));
    if (span) return span;
    this.#closeEmptySlabs();
    return this.#pages.findFree(chunksFor(bytes));
  }

  #move(pointer: Pointer, bytes: number): Pointer {
    const { grownBytes } = this;
    const moved = this.#tryAllocate(bytes);
    this.grownBytes = grownBytes;
    if (moved === NULL) return pointer;
    this.copy(pointer, moved, bytes);
    this.free(pointer);
    return moved;
  }

  #slide(span: Span): Pointer {
    const { pointer } = span;
    if (!this.#pages.canSlide(span)) return pointer;
    this.#pages.slide(span);
    this.#headroomBytes = -1;
    this.copy(pointer, span.pointer, span.bytes);
    return span.pointer;
  }

  #leave(span: Span, pointer: Pointer): void {
    this.setPointer(pointer, 0, span.freeSlot);
    span.freeSlot = pointer;
    if (span.sizeClass !== WHOLE && --span.usedSlots > 0) return;
    span.isEvacuating = false;
    this.#evacuating.delete(span);
    this.#pages.give(span);
  }

  #closeEmptySlabs(): void {
    this.#freedSlots.drain((slot) => this.#giveBack(slot));
    for (const slab of this.#keptSlabs) if (slab.usedSlots === 0) this.#closeSlab(slab);
    this.#keptSlabs.clear();
  }

  #closeSlab(slab: Span): void {
    this.#keptSlabs.delete(slab);
    this.#openSlabs.remove(slab.sizeClass, slab);
    this.#pages.give(slab);
  }

  #takeSpan(bytes: number, sizeClass: number): Span | undefined {
    this.#headroomBytes = -1;
    const span = this.#findFree(bytes);
    if (!span) return undefined;
    this.grownBytes += this.#pages.take(span, chunksFor(bytes), sizeClass).bytes;
    this.onGrowth();
    return span;
  }

  /** Spans that are taken and given back leave their pages with the arena. */
  #reserveInPieces(totalBytes: number, largestBytes: number): boolean {
    const taken: Span[] = [];
    let missing = totalBytes + RESERVE_SLACK_BYTES;
    for (let bytes = Math.max(largestBytes, RESERVE_PIECE_BYTES); missing > 0; bytes = RESERVE_PIECE_BYTES) {
      const span = this.#takeSpan(Math.min(bytes, missing), WHOLE);
      if (!span) break;
      taken.push(span);
      missing -= bytes;
    }
    for (const span of taken) this.#pages.give(span);
    return missing <= 0;
  }
}
