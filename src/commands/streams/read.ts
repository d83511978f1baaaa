import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { writeEntries } from './entry-replies.ts';
import { ID_HEAP_BYTES, idAt } from './id-arguments.ts';
import { findStreamKeys, keysAfterStreams, ReadRequest } from './read-request.ts';

const NEEDS_GROUP = new CommandError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);
/** An ID as text, and as a slice with a block of its own. */
const PINNED_ID_HEAP_BYTES = 512;

/** The ID after which to read a key. */
function positionFor({ args, db }: Call, keyIndex: number, idIndex: number): StreamId {
  const stream = db.read(args.at(keyIndex), StreamType);
  if (args.is(idIndex, '>')) throw NEEDS_GROUP;
  if (args.is(idIndex, '$')) return stream?.lastId ?? StreamId.MIN;
  if (!args.is(idIndex, '+')) return idAt(args, idIndex);
  const last = stream?.reverseRange();
  return (last?.next() ? last.id.predecessor() : undefined) ?? StreamId.MIN;
}

/** Returns whether the key had entries to give. */
function serve({ args, db, reply }: Call, keyIndex: number, position: StreamId, limit: number): boolean {
  const stream = db.read(args.at(keyIndex), StreamType);
  if (!stream || position.compare(stream.lastId) >= 0) return false;
  const start = reply.position;
  reply.nestedPair();
  reply.bulk(args.at(keyIndex));
  if (writeEntries(reply, stream, stream.range(position.successor()), limit) > 0) return true;
  reply.rewind(start);
  return false;
}

export const xread = command({
  name: 'xread',
  summary: 'Get the entries after given IDs from streams, and optionally wait for some.',
  syntax: '[COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly', 'blocking'],
  keys: keysAfterStreams(1),
  findKeys: findStreamKeys,
  run(call) {
    const { args, blocking, client, heap, reply } = call;
    const { firstKey, keyCount, limit, timeoutMs } = new ReadRequest(call, 'xread');
    const firstId = firstKey + keyCount;
    heap.borrow(keyCount * ID_HEAP_BYTES);
    const positions: StreamId[] = [];
    for (let i = 0; i < keyCount; i++) positions.push(positionFor(call, firstKey + i, firstId + i));

    const start = reply.position;
    let served = 0;
    for (let i = 0; i < keyCount; i++) if (serve(call, firstKey + i, positions[i], limit)) served++;
    if (served > 0) return reply.nestedMap(served, start);
    if (timeoutMs === undefined) return reply.nullArray();
    heap.borrow(keyCount * PINNED_ID_HEAP_BYTES);
    // When it runs again, "$" must still mean what it means now, while "+" asks for the last entry by then.
    const ids = positions.map((position, i) => (args.is(firstId + i, '+') ? '+' : `${position}`));
    const pinned = Args.of([...args.range(0, firstId), ...ids]);
    const keys = args.range(firstKey, firstId);
    blocking.waitForKeys(client, { keys, type: StreamType, timeoutMs, args: pinned });
  },
});
