import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Sketch } from './sketch.ts';

// SCANDUMP gives a filter's header, and then the bytes of its layers as if they were one run. An iterator is an
// offset into that run plus one, and a chunk comes with the iterator of its end.

/** The iterator that comes with the header. */
export const AFTER_HEADER = 1;
const MAX_CHUNK_BYTES = 16 * 1024 * 1024;

type Layers = Pick<Sketch, 'partCount' | 'bytesOf'>;

export interface Place {
  readonly layer: number;
  readonly offset: number;
  /** How much of the layer follows. */
  readonly restBytes: number;
}

export function placeOf(filter: Layers, iterator: number): Place | undefined {
  let offset = iterator - AFTER_HEADER;
  for (let layer = 0; layer < filter.partCount && offset >= 0; layer++) {
    const { length } = filter.bytesOf(layer);
    if (offset < length) return { layer, offset, restBytes: length - offset };
    offset -= length;
  }
  return undefined;
}

/** The chunk that starts at an iterator, if any does. */
export function chunkAt(filter: Layers, iterator: number): Slice | undefined {
  const place = placeOf(filter, iterator);
  if (!place) return undefined;
  const { block, start } = filter.bytesOf(place.layer);
  const from = start + place.offset;
  return new Slice(block, from, from + Math.min(place.restBytes, MAX_CHUNK_BYTES));
}

export function replyChunk(reply: Reply, iterator: number, chunk: Slice | undefined): void {
  reply.array(2);
  reply.integer(iterator);
  reply.bulkOrNull(chunk);
}
