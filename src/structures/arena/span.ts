import { NULL, type Pointer, pointerTo } from './pointer.ts';

export const CHUNK_BITS = 12;
export const CHUNK_BYTES = 1 << CHUNK_BITS;

/** `Span.sizeClass` of a span that is not a slab. */
export const FREE = -1;
export const WHOLE = -2;

/** Consecutive chunks of one page: free, one large allocation, or a slab of equal slots. */
export class Span {
  readonly page: number;
  firstChunk: number;
  chunkCount: number;
  sizeClass = FREE;
  /** The size of each allocation in this span. */
  slotBytes = 0;
  slotCount = 0;
  usedSlots = 0;
  /** Freed slots, chained through their first word. */
  freeSlot: Pointer = NULL;
  /** The first slot never handed out. Those stay untouched, and so are not resident. */
  freshSlot: Pointer = NULL;
  /** Its allocations move out when they are relocated, and it is on no list, so none moves in. */
  isEvacuating = false;
  previous: Span | undefined = undefined;
  next: Span | undefined = undefined;

  constructor(page: number, firstChunk: number, chunkCount: number) {
    this.page = page;
    this.firstChunk = firstChunk;
    this.chunkCount = chunkCount;
  }

  get bytes(): number {
    return this.chunkCount * CHUNK_BYTES;
  }

  get pointer(): Pointer {
    return pointerTo(this.page, this.firstChunk * CHUNK_BYTES);
  }
}

/** Numbered lists of spans. A span is on one list at a time. */
export class SpanLists {
  readonly heads: (Span | undefined)[];

  constructor(count: number) {
    this.heads = new Array(count).fill(undefined);
  }

  add(list: number, span: Span): void {
    const head = this.heads[list];
    span.previous = undefined;
    span.next = head;
    if (head) head.previous = span;
    this.heads[list] = span;
  }

  remove(list: number, span: Span): void {
    if (span.previous) span.previous.next = span.next;
    else this.heads[list] = span.next;
    if (span.next) span.next.previous = span.previous;
    span.previous = undefined;
    span.next = undefined;
  }
}

export function chunksFor(bytes: number): number {
  return Math.ceil(bytes / CHUNK_BYTES);
}
