import type { Int64 } from '../../protocol/integer.ts';

/** In the order of their numbers in a dump, from 1. */
export const DUPLICATE_POLICIES = ['block', 'last', 'first', 'min', 'max', 'sum'] as const;

export type DuplicatePolicy = (typeof DUPLICATE_POLICIES)[number];

export const MIN_CHUNK_BYTES = 48;
export const MAX_CHUNK_BYTES = 1024 * 1024;

export function isChunkSize(bytes: Int64): boolean {
  return bytes >= MIN_CHUNK_BYTES && bytes <= MAX_CHUNK_BYTES && Number(bytes) % 8 === 0;
}

/** How a series stores its samples, and which it accepts. */
export interface SeriesOptions {
  /** How far behind the last sample others are kept. 0 keeps all. */
  retentionMs: Int64;
  isCompressed: boolean;
  chunkBytes: number;
  duplicatePolicy: DuplicatePolicy;
  /** Under the policy 'last', a sample that is this close to the last in both time and value is dropped. */
  ignoredTimeMs: Int64;
  ignoredValue: number;
}
