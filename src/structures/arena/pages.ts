import { Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import { byteOffset, MAX_PAGES, PAGE_BYTES, type Pointer, pageOf } from './pointer.ts';
import { CLASS_COUNT, classOf } from './size-classes.ts';
import { CHUNK_BITS, CHUNK_BYTES, FREE, Span, SpanLists, WHOLE } from './span.ts';

/** Where pages come from and go back to. */
export interface PageSource {
  /** Memory aligned to 8 bytes, or undefined if the system refuses. */
  acquire(bytes: number): Buffer | undefined;
  release(page: Buffer): void;
}

const PAGE_CHUNKS = PAGE_BYTES / CHUNK_BYTES;
/** An arena starts small, because tests run hundreds. Only full-size pages reliably go back to the system. */
const STARTER_PAGE_BYTES = [1 << 20, 4 << 20];
const NO_CLASSES = new Int8Array(0);
const NO_WORDS = new Int32Array(0);
const NO_DOUBLES = new Float64Array(0);

/** Free spans are listed by length, on the scale that size classes use. */
function listOf(chunkCount: number): number {
  return Math.min(classOf(chunkCount * 8), CLASS_COUNT - 1);
}

/** Divides pages into spans, and joins free spans again. A span longer than a page gets a page of its own. */
export class Pages {
  readonly blocks: Block[] = [EMPTY_BLOCK];
  readonly words: Int32Array[] = [NO_WORDS];
  readonly doubles: Float64Array[] = [NO_DOUBLES];
  /** Bytes taken from the system. */
  mappedBytes = 0;
  /** For each page, the span at each chunk: at all of a slab's chunks, and at the two ends of any other span. */
  readonly #spans: (Span | undefined)[][] = [[]];
  /** The size class of each chunk that is in use. The spans know too, but are too scattered to stay in the cache. */
  readonly #classes: Int8Array[] = [NO_CLASSES];
  readonly #free = new SpanLists(CLASS_COUNT);
  readonly #source: PageSource;

  constructor(source: PageSource) {
    this.#source = source;
  }

  spanAt(pointer: Pointer): Span {
    return this.#spans[pageOf(pointer)][byteOffset(pointer) >> CHUNK_BITS] as Span;
  }

  classAt(pointer: Pointer): number {
    return this.#classes[pageOf(pointer)][byteOffset(pointer) >> CHUNK_BITS];
  }

  /** A free span at least this long, from a new page if need be. It stays free. */
  findFree(chunkCount: number): Span | undefined {
    return (
      (chunkCount > PAGE_CHUNKS ? this.#findOversized(chunkCount) : this.#findListed(chunkCount)) ??
      this.#addPage(chunkCount)
    );
  }

  take(chunkCount: number, sizeClass: number): Span | undefined {
    const span = this.findFree(chunkCount);
    if (!span) return undefined;
    if (span.chunkCount <= PAGE_CHUNKS) {
      this.#free.remove(listOf(span.chunkCount), span);
      const spare = span.chunkCount - chunkCount;
      if (spare > 0) this.#listFree(new Span(span.page, span.firstChunk + chunkCount, spare));
      span.chunkCount = chunkCount;
      if (sizeClass === WHOLE) this.#markEnds(span);
      else this.#spans[span.page].fill(span, span.firstChunk, span.firstChunk + chunkCount);
    }
    span.sizeClass = sizeClass;
    this.#classes[span.page].fill(sizeClass, span.firstChunk, span.firstChunk + chunkCount);
    return span;
  }

  give(span: Span): void {
    span.sizeClass = FREE;
    if (span.chunkCount > PAGE_CHUNKS) return;
    const spans = this.#spans[span.page];
    const end = span.firstChunk + span.chunkCount;
    if (end < spans.length) this.#absorb(span, spans[end] as Span);
    if (span.firstChunk > 0) this.#absorb(span, spans[span.firstChunk - 1] as Span);
    this.#listFree(span);
  }

  /** Returns empty pages to the system, except the small ones that an arena starts with. */
  releaseEmpty(): void {
    for (let page = 1; page < this.blocks.length; page++) {
      const span = this.#spans[page][0];
      const pageBytes = this.blocks[page].bytes.length;
      if (span?.sizeClass !== FREE || span.chunkCount * CHUNK_BYTES !== pageBytes || pageBytes < PAGE_BYTES) continue;
      if (span.chunkCount <= PAGE_CHUNKS) this.#free.remove(listOf(span.chunkCount), span);
      this.#release(page);
    }
  }

  releaseAll(): void {
    for (let page = 1; page < this.blocks.length; page++) if (this.blocks[page] !== EMPTY_BLOCK) this.#release(page);
  }

  #release(page: number): void {
    const { bytes } = this.blocks[page];
    this.mappedBytes -= bytes.length;
    this.blocks[page] = EMPTY_BLOCK;
    this.words[page] = NO_WORDS;
    this.doubles[page] = NO_DOUBLES;
    this.#spans[page] = [];
    this.#classes[page] = NO_CLASSES;
    this.#source.release(bytes);
  }

  #findListed(chunkCount: number): Span | undefined {
    for (let list = listOf(chunkCount); list < CLASS_COUNT; list++) {
      // Only the first list can hold spans that are too short; the last one is short enough to search.
      let span = this.#free.heads[list];
      while (span && span.chunkCount < chunkCount && list === CLASS_COUNT - 1) span = span.next;
      if (span && span.chunkCount >= chunkCount) return span;
    }
    return undefined;
  }

  #findOversized(chunkCount: number): Span | undefined {
    const fits = (span: Span | undefined): boolean =>
      span?.sizeClass === FREE && span.chunkCount >= chunkCount && span.chunkCount <= chunkCount * 1.125;
    return this.#spans.find((spans) => fits(spans[0]))?.[0];
  }

  #addPage(chunkCount: number): Span | undefined {
    const vacant = this.blocks.indexOf(EMPTY_BLOCK, 1);
    const page = vacant === -1 ? this.blocks.length : vacant;
    const neededBytes = chunkCount * CHUNK_BYTES;
    const starterBytes = STARTER_PAGE_BYTES.find((bytes) => bytes > this.mappedBytes && bytes >= neededBytes);
    const bytes =
      page < MAX_PAGES ? this.#source.acquire(starterBytes ?? Math.max(PAGE_BYTES, neededBytes)) : undefined;
    if (!bytes) return undefined;

    this.mappedBytes += bytes.length;
    this.blocks[page] = new Block(bytes);
    this.words[page] = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    this.doubles[page] = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    const span = new Span(page, 0, bytes.length / CHUNK_BYTES);
    const oversized = span.chunkCount > PAGE_CHUNKS;
    this.#spans[page] = new Array(oversized ? 1 : span.chunkCount).fill(span);
    this.#classes[page] = new Int8Array(this.#spans[page].length);
    if (!oversized) this.#listFree(span);
    return span;
  }

  #absorb(span: Span, neighbour: Span): void {
    if (neighbour.sizeClass !== FREE) return;
    this.#free.remove(listOf(neighbour.chunkCount), neighbour);
    span.firstChunk = Math.min(span.firstChunk, neighbour.firstChunk);
    span.chunkCount += neighbour.chunkCount;
  }

  #listFree(span: Span): void {
    this.#markEnds(span);
    this.#free.add(listOf(span.chunkCount), span);
  }

  #markEnds(span: Span): void {
    const spans = this.#spans[span.page];
    spans[span.firstChunk] = span;
    spans[span.firstChunk + span.chunkCount - 1] = span;
  }
}
