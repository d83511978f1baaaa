import type { Args } from '../../protocol/args.ts';
import { decodeLatin1 } from '../../protocol/bytes.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import type { Slice } from '../../protocol/slice.ts';
import { toUint64, UINT64_MAX, type Uint64 } from '../../protocol/uint64.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';

const INVALID_ID = new CommandError('ERR Invalid stream ID specified as stream command argument');
const INVALID_START = new CommandError('ERR invalid start ID for the interval');
const INVALID_END = new CommandError('ERR invalid end ID for the interval');

const MAX_ID_ARGUMENT_BYTES = 127;
const DASH = 0x2d;
const STAR = 0x2a;
const PARENTHESIS = 0x28;

/** Reads "ms-sequence" or "ms", from `offset` on and leaving out `tailBytes`. */
export function parseId(text: Slice, missingSequence: Uint64 = 0, offset = 0, tailBytes = 0): StreamId | undefined {
  if (text.length - offset > MAX_ID_ARGUMENT_BYTES) return undefined;
  const end = text.length - tailBytes;
  let dash = offset;
  while (dash < end && text.byteAt(dash) !== DASH) dash++;
  const ms = parsePart(text, offset, dash);
  const sequence = dash === end ? missingSequence : parsePart(text, dash + 1, end);
  return ms === undefined || sequence === undefined ? undefined : new StreamId(ms, sequence);
}

/** Beyond plain integers, Redis takes whatever C's strtoull does. */
function parsePart({ block, start }: Slice, from: number, to: number): Uint64 | undefined {
  const plain = parseInt64({ block, start: start + from, end: start + to });
  if (plain !== undefined) return plain < 0 ? undefined : plain;
  const match = /^[\t-\r ]*([+-]?)(\d+)$/.exec(decodeLatin1(block.bytes, start + from, start + to));
  return match && BigInt(match[2]) <= UINT64_MAX ? toUint64(BigInt(match[1] + match[2])) : undefined;
}

function valid(id: StreamId | undefined): StreamId {
  if (!id) throw INVALID_ID;
  return id;
}

export function idAt(args: Args, index: number): StreamId {
  return valid(parseId(args.at(index)));
}

/** What an ID in a list takes of the JavaScript heap. */
export const ID_HEAP_BYTES = 160;

/** The arguments from `first` up to `end`. */
export function idsFrom(args: Args, first: number, end = args.count): StreamId[] {
  args.heap?.borrow((end - first) * ID_HEAP_BYTES);
  const ids: StreamId[] = [];
  for (let index = first; index < end; index++) ids.push(idAt(args, index));
  return ids;
}

/** The milliseconds of an ID given as "ms-*", or undefined if it has another form. */
export function openIdAt(args: Args, index: number): Uint64 | undefined {
  const text = args.at(index);
  const { length } = text;
  if (length < 2 || text.byteAt(length - 1) !== STAR || text.byteAt(length - 2) !== DASH) return undefined;
  const { ms } = valid(parseId(text, 0, 0, 2));
  if (args.text(index).indexOf('-') < length - 2) throw INVALID_ID;
  return ms;
}

/** An ID, or "-" or "+" for the least and the greatest. */
export function boundAt(args: Args, index: number, missingSequence: Uint64 = 0): StreamId {
  if (args.is(index, '-')) return StreamId.MIN;
  return args.is(index, '+') ? StreamId.MAX : valid(parseId(args.at(index), missingSequence));
}

/** The first ID in an interval, whose bound "(" excludes. */
export function startAt(args: Args, index: number): StreamId {
  if (!isExclusive(args.at(index))) return boundAt(args, index);
  const start = valid(parseId(args.at(index), 0, 1)).successor();
  if (!start) throw INVALID_START;
  return start;
}

export function endAt(args: Args, index: number): StreamId {
  if (!isExclusive(args.at(index))) return boundAt(args, index, UINT64_MAX);
  const end = valid(parseId(args.at(index), UINT64_MAX, 1)).predecessor();
  if (!end) throw INVALID_END;
  return end;
}

function isExclusive(bound: Slice): boolean {
  return bound.length > 1 && bound.byteAt(0) === PARENTHESIS;
}
