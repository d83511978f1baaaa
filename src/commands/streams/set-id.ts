import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, NO_SUCH_KEY, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { capEntriesRead } from './groups.ts';
import { idAt } from './id-arguments.ts';

const NEGATIVE_COUNT = new CommandError('ERR entries_added must be positive');
const SMALL_COUNT = new CommandError(
  'ERR The entries_added specified in XSETID is smaller than the target stream length',
);

/**
 * MAXDELETEDID 0-0 changes nothing, so an effect says "none" with both of these. Redis and Valkey go by the last,
 * which is the least ID that they can be given, and respite clears it.
 */
const NO_MAX_DELETED_ID = ['maxdeletedid', '0-0', 'maxdeletedid', '0-1'];
const FIRST_OPTION = 3;

/** Brings the replicas' greatest deleted ID back to that of the stream, which is the command's first key. */
export function propagateMaxDeletedId({ args, effects }: Call, { lastId, maxDeletedId }: StreamValue): void {
  const options = maxDeletedId.isZero ? NO_MAX_DELETED_ID : ['maxdeletedid', `${maxDeletedId}`];
  effects.instead('XSETID', args.at(1), `${lastId}`, ...options);
}

function smallerThan(what: string): CommandError {
  return new CommandError(`ERR The ID specified in XSETID is smaller than ${what}`);
}

function parseOptions(args: Args, lastId: StreamId): { entriesAdded?: Int64; maxDeletedId: StreamId } {
  let entriesAdded: Int64 | undefined;
  let maxDeletedId = StreamId.MIN;
  for (let i = FIRST_OPTION; i < args.count; i += 2) {
    const option = i + 1 < args.count ? args.keyword(i) : '';
    if (option === 'entriesadded') {
      entriesAdded = args.int64(i + 1);
      if (entriesAdded < 0) throw NEGATIVE_COUNT;
    } else if (option === 'maxdeletedid') {
      maxDeletedId = idAt(args, i + 1);
      if (lastId.compare(maxDeletedId) < 0) throw smallerThan('the provided max_deleted_entry_id');
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return { entriesAdded, maxDeletedId };
}

export const xsetid = command({
  name: 'xsetid',
  summary: "Set a stream's last ID and its account of added and deleted entries.",
  syntax: 'key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const lastId = idAt(args, 2);
    const { entriesAdded, maxDeletedId } = parseOptions(args, lastId);
    const stream = db.edit(args.at(1), StreamType);
    if (!stream) throw NO_SUCH_KEY;
    if (lastId.compare(stream.maxDeletedId) < 0) throw smallerThan('current max_deleted_entry_id');
    const top = stream.reverseRange();
    if (top.next() && lastId.compare(top.id) < 0) throw smallerThan('the target stream top item');
    if (entriesAdded !== undefined && entriesAdded < stream.length) throw SMALL_COUNT;

    stream.lastId = lastId;
    if (entriesAdded !== undefined) stream.entriesAdded = entriesAdded;
    if (NO_MAX_DELETED_ID.every((word, i) => args.is(FIRST_OPTION + i, word))) stream.maxDeletedId = StreamId.MIN;
    else if (!maxDeletedId.isZero) stream.maxDeletedId = maxDeletedId;
    if (entriesAdded !== undefined) capEntriesRead(call, stream, stream.groups());
    db.changedUnwatched(stream);
    db.notify(stream, 'xsetid');
    reply.ok();
  },
});
