import { decodeLatin1, encodeLatin1 } from '../../protocol/bytes.ts';
import type { Slice } from '../../protocol/slice.ts';

/** The start of what a client sent, for a log that must stay small. It is a copy: a part of a string keeps the whole alive. */
export function excerpt(source: Slice | string, maxBytes: number): string {
  if (source.length <= maxBytes) return source.toString();
  const bytes = typeof source === 'string' ? encodeLatin1(source.slice(0, maxBytes)) : source.toBuffer();
  return `${decodeLatin1(bytes, 0, maxBytes)}... (${source.length - maxBytes} more bytes)`;
}

/** The share of the heap's limit that one such log may take. Past it the oldest entries go, whatever its setting allows. */
export const LOG_HEAP_SHARE = 1 / 16;
