import { CHUNK_BYTES, FREE, Span, WHOLE } from './span.ts';

/**
 * The spans of one page, whose length in chunks is a power of two. It hands out the lowest free span
 * that fits, so that its end stays untouched, and so not resident, for as long as possible.
 */
export class Page {
  /** The span at each chunk: at all of a slab's chunks, and at the two ends of any other span. */
  readonly spans: Span[];
  /** How far it has ever been used. */
  touchedChunks = 0;
  takenChunks = 0;
  /** It hands out nothing, because it is being exchanged for a fresh one. */
  isRetiring = false;
  /** A tournament tree. The leaf of a free span's first chunk holds its length, and a node the longest below it. */
  readonly #longest: Uint16Array;

  constructor(index: number, chunkCount: number) {
    this.spans = new Array(chunkCount).fill(new Span(index, 0, chunkCount));
    this.#longest = new Uint16Array(chunkCount * 2);
    this.#setFree(0, chunkCount);
  }

  get isEmpty(): boolean {
    return this.takenChunks === 0;
  }

  get touchedBytes(): number {
    return this.touchedChunks * CHUNK_BYTES;
  }

  findFree(chunkCount: number): Span | undefined {
    const longest = this.#longest;
    if (longest[1] < chunkCount || this.isRetiring) return undefined;
    let node = 1;
    while (node < this.spans.length) node = longest[node * 2] >= chunkCount ? node * 2 : node * 2 + 1;
    return this.spans[node - this.spans.length];
  }

  /** Puts the start of a free span to use. */
  take(span: Span, chunkCount: number, sizeClass: number): void {
    const end = span.firstChunk + chunkCount;
    this.#setFree(span.firstChunk, 0);
    if (span.chunkCount > chunkCount) this.#addFree(new Span(span.page, end, span.chunkCount - chunkCount));
    span.chunkCount = chunkCount;
    this.takenChunks += chunkCount;
    if (sizeClass === WHOLE) this.#markEnds(span);
    else this.spans.fill(span, span.firstChunk, end);
    this.touchedChunks = Math.max(this.touchedChunks, end);
  }

  /** Takes back a span, and joins it with its free neighbours. */
  give(span: Span): void {
    this.takenChunks -= span.chunkCount;
    const end = span.firstChunk + span.chunkCount;
    if (end < this.spans.length) this.#absorb(span, this.spans[end]);
    if (span.firstChunk > 0) this.#absorb(span, this.spans[span.firstChunk - 1]);
    this.#addFree(span);
  }

  /** The spans in use, highest first. */
  usedSpans(): Span[] {
    const used: Span[] = [];
    for (let end = this.spans.length; end > 0; end = this.spans[end - 1].firstChunk) {
      if (this.spans[end - 1].sizeClass !== FREE) used.push(this.spans[end - 1]);
    }
    return used;
  }

  #absorb(span: Span, neighbour: Span): void {
    if (neighbour.sizeClass !== FREE) return;
    this.#setFree(neighbour.firstChunk, 0);
    span.firstChunk = Math.min(span.firstChunk, neighbour.firstChunk);
    span.chunkCount += neighbour.chunkCount;
  }

  #addFree(span: Span): void {
    this.#markEnds(span);
    this.#setFree(span.firstChunk, span.chunkCount);
  }

  #markEnds(span: Span): void {
    this.spans[span.firstChunk] = span;
    this.spans[span.firstChunk + span.chunkCount - 1] = span;
  }

  #setFree(chunk: number, chunkCount: number): void {
    const longest = this.#longest;
    let node = this.spans.length + chunk;
    longest[node] = chunkCount;
    for (; node > 1; node >>= 1) longest[node >> 1] = Math.max(longest[node], longest[node ^ 1]);
  }
}
