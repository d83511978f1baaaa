import type { HeapBudget } from '../../../engine/memory/heap-budget.ts';
import { CommandError } from '../../../protocol/command-error.ts';
import { compareForSort, heapBytesOf } from '../aggregate/value.ts';
import { shown } from '../arg-reader.ts';
import { Best } from '../query/best.ts';
import type { Query } from '../query/query.ts';
import type { SearchRequest } from './search-request.ts';

const HEAP_BYTES_PER_HIT = 96;

export type SortValue = string | number | undefined;

export class Hit {
  document = 0;
  // Not 0, so that V8 keeps the field as a double from the start.
  score = 0.5;
  sortValue: SortValue = undefined;
}

/** The page of results that FT.SEARCH was asked for, and how many there are in all. */
export function findHits(query: Query, request: SearchRequest, heap: HeapBudget): { hits: Hit[]; total: number } {
  const { offset, count, sortBy, withScores } = request;
  const sortValueOf = sortBy && sortValueReader(query, sortBy.name);
  if (count === 0) return { hits: [], total: query.count() };
  const direction = sortBy?.direction ?? 1;
  const best = new Best<Hit>(
    offset + count,
    sortBy
      ? (a, b) => compareForSort(a.sortValue, b.sortValue, direction) || (a.document - b.document) * direction
      : byScore,
  );
  let total = 0;
  let hit = new Hit();
  query.forEach(withScores || !sortBy, (document, score) => {
    total++;
    hit.document = document;
    hit.score = score;
    hit.sortValue = sortValueOf?.(document);
    if (!best.wouldKeep(hit)) return;
    heap.borrow(HEAP_BYTES_PER_HIT + heapBytesOf(hit.sortValue));
    best.add(hit);
    hit = new Hit();
  });
  return { hits: best.inOrder().slice(offset), total };
}

function byScore(a: Hit, b: Hit): number {
  return a.score > b.score ? -1 : a.score < b.score ? 1 : a.document - b.document;
}

function sortValueReader(query: Query, name: string): (document: number) => SortValue {
  const distances = query.distances.get(name);
  const field = query.index.schema.field(name);
  if (distances) return (document) => distances.get(document);
  if (field) return (document) => query.sortValueOf(document, field);
  throw new CommandError(`Property \`${shown(name)}\` not loaded nor in schema`);
}
