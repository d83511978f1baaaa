import type { Call } from '../../engine/dispatch/call.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { MAX_STRING_BYTES } from '../../structures/strings/byte-string.ts';
import { bytesThrough } from '../../values/bitmap/bits.ts';

const BAD_OFFSET = new CommandError('ERR bit offset is not an integer or out of range');
const NUMBER_SIGN = 0x23;

/** Reads a bit's offset. Given a field's width, it also takes "#n" for the n-th such field. */
export function bitOffsetAt({ args, client, limits }: Call, index: number, width?: number): number {
  const text = args.at(index);
  const isCounted = width !== undefined && text.length > 0 && text.byteAt(0) === NUMBER_SIGN;
  const amount = parseInt64(isCounted ? new Slice(text.block, text.start + 1, text.end) : text);
  if (typeof amount !== 'number' || amount < 0) throw BAD_OFFSET;
  const offset = isCounted ? amount * width : amount;
  if (bytesThrough(offset) > limits.maxBulkBytes && !client.mustBeObeyed) throw BAD_OFFSET;
  if (bytesThrough(offset + (width ?? 1) - 1) > MAX_STRING_BYTES) throw BAD_OFFSET;
  return offset;
}
