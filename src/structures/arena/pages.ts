import { Block, EMPTY_BLOCK } from '../../protocol/block.ts';
import { Page } from './page.ts';
import { byteOffset, MAX_PAGES, PAGE_BYTES, type Pointer, pageOf } from './pointer.ts';
import { CHUNK_BITS, CHUNK_BYTES, FREE, Span, WHOLE } from './span.ts';

/** Where pages come from and go back to. */
export interface PageSource {
  /** Memory aligned to 8 bytes, or undefined if the system refuses. */
  acquire(bytes: number): Uint8Array | undefined;
  release(page: Uint8Array): void;
}

const PAGE_CHUNKS = PAGE_BYTES / CHUNK_BYTES;
/** An arena starts small, because tests run hundreds. Only full-size pages reliably go back to the system. */
const STARTER_PAGE_BYTES = [1 << 20, 4 << 20];
/** A free span of this length satisfies any small reservation. */
const AMPLE_CHUNKS = 256;
const MAX_COPY_PER_GAP = 32;
const NO_CLASSES = new Int16Array(0);
const NO_WORDS = new Int32Array(0);
const NO_DOUBLES = new Float64Array(0);

/**
 * Hands out spans from the oldest page that has room, so that the youngest is the first to become empty.
 * A span longer than a page gets a page of its own.
 */
export class Pages {
  readonly blocks: Block[] = [EMPTY_BLOCK];
  readonly words: Int32Array[] = [NO_WORDS];
  readonly doubles: Float64Array[] = [NO_DOUBLES];
  /** The pages that are divided into spans, oldest first. A span in an older page counts as lower. */
  readonly divided: Page[] = [];
  /** Bytes taken from the system. */
  mappedBytes = 0;
  /** The part of those that has been in use, and so is resident. */
  touchedBytes = 0;
  /** The part of those that is in spans now. */
  takenBytes = 0;
  readonly #byIndex: (Page | undefined)[] = [undefined];
  readonly #spans: Span[][] = [[]];
  /** The size class of each chunk that is in use. The spans know too, but are too scattered to stay in the cache. */
  readonly #classes: Int16Array[] = [NO_CLASSES];
  #source: PageSource;

  constructor(source: PageSource) {
    this.#source = source;
  }

  /** What is resident but free in the youngest page, if that is one which can go back to the system. */
  get youngestIdleBytes(): number {
    const page = this.divided.at(-1);
    return page?.spans.length === PAGE_CHUNKS && !page.isEmpty
      ? (page.touchedChunks - page.takenChunks) * CHUNK_BYTES
      : 0;
  }

  wrapSource(wrap: (source: PageSource) => PageSource): void {
    this.#source = wrap(this.#source);
  }

  isRetiring({ page }: Span): boolean {
    return this.#byIndex[page]?.isRetiring === true;
  }

  spanAt(pointer: Pointer): Span {
    return this.#spans[pageOf(pointer)][byteOffset(pointer) >> CHUNK_BITS];
  }

  classAt(pointer: Pointer): number {
    return this.#classes[pageOf(pointer)][byteOffset(pointer) >> CHUNK_BITS];
  }

  /** A free span at least this long, from a new page if need be. It stays free. */
  findFree(chunkCount: number): Span | undefined {
    if (chunkCount > PAGE_CHUNKS) return this.#findOversized(chunkCount) ?? this.#addPage(chunkCount);
    for (const page of this.divided) {
      const span = page.findFree(chunkCount);
      if (span) return span;
    }
    return this.#addPage(chunkCount);
  }

  /** The lowest free span that lies below a used one, and is as long. */
  findBelow({ page: index, firstChunk, chunkCount }: Span): Span | undefined {
    for (const page of this.divided) {
      const span = page.findFree(chunkCount);
      if (page === this.#byIndex[index]) return span && span.firstChunk < firstChunk ? span : undefined;
      if (span) return span;
    }
    return undefined;
  }

  /** Whether the gap just below a large allocation is worth the copying that closes it. */
  canSlide({ page, firstChunk, chunkCount, sizeClass }: Span): boolean {
    const below = firstChunk > 0 && sizeClass === WHOLE ? this.#spans[page][firstChunk - 1] : undefined;
    return below?.sizeClass === FREE && below.chunkCount * MAX_COPY_PER_GAP >= chunkCount;
  }

  /** Moves a span to the start of the gap below it, which joins the gap above. The caller moves the contents. */
  slide(span: Span): void {
    const { chunkCount } = span;
    this.give(span);
    this.take(span, chunkCount, WHOLE);
  }

  /** Puts the start of a span that was just found to use. */
  take(span: Span, chunkCount: number, sizeClass: number): Span {
    const page = this.#byIndex[span.page];
    if (page) {
      this.touchedBytes -= page.touchedBytes;
      page.take(span, chunkCount, sizeClass);
      this.touchedBytes += page.touchedBytes;
    }
    span.sizeClass = sizeClass;
    this.takenBytes += span.bytes;
    this.#classes[span.page].fill(sizeClass, span.firstChunk, span.firstChunk + chunkCount);
    return span;
  }

  give(span: Span): void {
    span.sizeClass = FREE;
    this.takenBytes -= span.bytes;
    this.#byIndex[span.page]?.give(span);
  }

  /** Returns one empty page to the system, if that frees enough, but none of the small ones that an arena starts with. */
  releaseEmpty(minResidentBytes: number): boolean {
    const isSpare = (spans: Span[], index: number): boolean =>
      this.blocks[index].bytes.length >= PAGE_BYTES &&
      (this.#byIndex[index]?.isEmpty ?? spans[0].sizeClass === FREE) &&
      (this.#byIndex[index]?.touchedBytes ?? PAGE_BYTES) >= minResidentBytes &&
      !this.#isAwaited(this.#byIndex[index]);
    const index = this.#spans.findIndex(isSpare);
    if (index !== -1) this.#release(index);
    return index !== -1;
  }

  releaseAll(): void {
    for (let page = 1; page < this.blocks.length; page++) if (this.blocks[page] !== EMPTY_BLOCK) this.#release(page);
  }

  /** A page that was taken for a reservation is not resident yet, and the next write would only take it again. */
  #isAwaited(page: Page | undefined): boolean {
    return page?.touchedChunks === 0 && !this.divided.some((other) => other !== page && other.findFree(AMPLE_CHUNKS));
  }

  #release(index: number): void {
    const { bytes } = this.blocks[index];
    const page = this.#byIndex[index];
    if (page) this.divided.splice(this.divided.indexOf(page), 1);
    this.mappedBytes -= bytes.length;
    this.touchedBytes -= page?.touchedBytes ?? bytes.length;
    this.blocks[index].letGo();
    this.blocks[index] = EMPTY_BLOCK;
    this.words[index] = NO_WORDS;
    this.doubles[index] = NO_DOUBLES;
    this.#byIndex[index] = undefined;
    this.#spans[index] = [];
    this.#classes[index] = NO_CLASSES;
    this.#source.release(bytes);
  }

  #findOversized(chunkCount: number): Span | undefined {
    const fits = (span: Span | undefined): boolean =>
      span?.sizeClass === FREE && span.chunkCount >= chunkCount && span.chunkCount <= chunkCount * 1.125;
    return this.#spans.find((spans) => fits(spans[0]))?.[0];
  }

  #addPage(chunkCount: number): Span | undefined {
    const vacant = this.blocks.indexOf(EMPTY_BLOCK, 1);
    const index = vacant === -1 ? this.blocks.length : vacant;
    const neededBytes = chunkCount * CHUNK_BYTES;
    const starterBytes = STARTER_PAGE_BYTES.find((bytes) => bytes > this.mappedBytes && bytes >= neededBytes);
    const bytes =
      index < MAX_PAGES ? this.#source.acquire(starterBytes ?? Math.max(PAGE_BYTES, neededBytes)) : undefined;
    if (!bytes) return undefined;

    this.mappedBytes += bytes.length;
    this.blocks[index] = new Block(bytes);
    this.words[index] = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    this.doubles[index] = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    const page = chunkCount > PAGE_CHUNKS ? undefined : new Page(index, bytes.length / CHUNK_BYTES);
    if (page) this.divided.push(page);
    else this.touchedBytes += bytes.length;
    this.#byIndex[index] = page;
    this.#spans[index] = page?.spans ?? [new Span(index, 0, chunkCount)];
    this.#classes[index] = new Int16Array(this.#spans[index].length);
    return this.#spans[index][0];
  }
}
