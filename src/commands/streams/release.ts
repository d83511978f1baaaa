import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { addInt64, INT64_MAX, type Int64 } from '../../protocol/integer.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { noKeyOrGroup } from './consumer-turn.ts';
import { idsFrom } from './id-arguments.ts';

const BAD_MODE = new CommandError('ERR mode must be SILENT, FAIL, or FATAL');
const BAD_COUNT = new CommandError('ERR numids must be a positive integer');
const TOO_FEW_IDS = new CommandError("ERR number of IDs doesn't match numids");
const NO_IDS = new CommandError('ERR syntax error, expected IDS keyword');
const BAD_RETRY_COUNT = new CommandError('ERR Invalid RETRYCOUNT value, must be >= 0');

/** More than a pending entry and its release take on average, with their share of two trees. */
const RELEASE_RESERVE_BYTES = 256;

/** Gives a released entry's delivery count. */
type Recount = (deliveryCount: Int64) => Int64;

interface Request {
  readonly recount: Recount;
  readonly isForced: boolean;
  readonly ids: readonly StreamId[];
}

function modeAt(args: Args, index: number): Recount {
  if (args.is(index, 'silent')) return (count) => (count > 0 ? (addInt64(count, -1) as Int64) : 0);
  if (args.is(index, 'fail')) return (count) => count;
  if (args.is(index, 'fatal')) return () => INT64_MAX;
  throw BAD_MODE;
}

function parseRequest(args: Args): Request {
  let recount = modeAt(args, 3);
  let isForced = false;
  let firstId = 0;
  let idCount = 0;
  for (let i = 4; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (args.is(i, 'ids') && hasValue) {
      idCount = args.integerIn(i + 1, 1, INT64_MAX, BAD_COUNT);
      firstId = i + 2;
      if (firstId + idCount > args.count) throw TOO_FEW_IDS;
      i += 1 + idCount;
    } else if (args.is(i, 'retrycount') && hasValue) {
      const retryCount = args.int64(++i);
      if (retryCount < 0) throw BAD_RETRY_COUNT;
      recount = () => retryCount;
    } else if (args.is(i, 'force')) {
      isForced = true;
    } else {
      throw new CommandError(`ERR Unrecognized XNACK option '${args.at(i)}'`);
    }
  }
  if (idCount === 0) throw NO_IDS;
  return { recount, isForced, ids: idsFrom(args, firstId, firstId + idCount) };
}

export const xnack = command({
  name: 'xnack',
  summary: 'Hand pending entries back to their group, so that any consumer can claim them at once.',
  syntax: 'key group <SILENT | FAIL | FATAL> IDS numids id [id ...] [RETRYCOUNT count] [FORCE]',
  since: '8.8.0',
  arity: -7,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update'),
  run({ args, blocking, db, reply }) {
    const stream = db.edit(args.at(1), StreamType);
    const group = stream?.group(args.at(2));
    if (!stream || !group) throw noKeyOrGroup(args.at(1), args.at(2));
    const { recount, isForced, ids } = parseRequest(args);
    db.reserve(ids.length * RELEASE_RESERVE_BYTES);

    let released = 0;
    for (const id of ids) {
      const entry = group.findPending(id) ?? (isForced && stream.find(id) ? group.addPending(id, 0, 0) : undefined);
      if (!entry) continue;
      group.release(entry);
      entry.deliveryCount = recount(entry.deliveryCount);
      released++;
    }
    if (released > 0) {
      db.changedUnwatched(stream, released);
      blocking.markReady(db.index, args.at(1), db.keyHashOf(stream));
    }
    reply.integer(released);
  },
});
