import { ByteBuffer } from '../protocol/byte-buffer.ts';
import type { Slice } from '../protocol/slice.ts';
import { checkedSizeAt, LONG_STRING, writeTrailer } from '../structures/packs/listpack-element.ts';
import { demand } from './rdb-error.ts';

// A listpack's element ends with its own size, seven bits to a byte. Where that size is all ones, the format has a
// spare byte before it, which Redis 8.8 leaves out.

/** Those sizes, each with its trailer in the narrow form. */
const NARROW_TRAILERS = new Map([
  [2 ** 14 - 1, [0x7f, 0xff]],
  [2 ** 21 - 1, [0x7f, 0xff, 0xff]],
  [2 ** 28 - 1, [0x7f, 0xff, 0xff, 0xff]],
]);
const LONG_STRING_HEADER_BYTES = 5;

/** A copy of a framed listpack in which every trailer has the usual form. Any other fault is an RdbError. */
export function withUsualTrailers({ block, start, end }: Slice, headerBytes: number): Slice {
  const copy = new ByteBuffer();
  const last = end - 1;
  let copied = start;
  for (let at = start + headerBytes; at < last; ) {
    const size = checkedSizeAt(block, at, last);
    if (size > 0) {
      at += size;
      continue;
    }
    demand(block.bytes[at] === LONG_STRING && at + LONG_STRING_HEADER_BYTES < last, 'corrupt listpack');
    const bodySize = LONG_STRING_HEADER_BYTES + block.view.getUint32(at + 1, true);
    const trailer = NARROW_TRAILERS.get(bodySize) ?? [];
    const bodyEnd = at + bodySize;
    at = bodyEnd + trailer.length;
    const isNarrow = at > bodyEnd && at <= last && trailer.every((byte, i) => block.bytes[bodyEnd + i] === byte);
    demand(isNarrow, 'corrupt listpack');
    copy.appendRange(block, copied, bodyEnd);
    copy.reserve(trailer.length + 1);
    copy.length = writeTrailer(copy.block, copy.length, bodySize);
    copied = at;
  }
  copy.appendRange(block, copied, end);
  copy.block.view.setUint32(0, copy.length, true);
  return copy.contents();
}
