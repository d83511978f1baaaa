import type { ByteBuffer } from '../../../protocol/byte-buffer.ts';

const KEPT_BYTES = 256 * 1024;

/** Empties a working buffer, and gives up its memory if a large document has made it grow. */
export function emptyScratch(buffer: ByteBuffer): void {
  if (buffer.capacity > KEPT_BYTES) buffer.release();
  buffer.length = 0;
}
