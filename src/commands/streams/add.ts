import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { StreamId, type Uint64 } from '../../structures/stream/stream-id.ts';
import { MAX_NODE_BYTES } from '../../values/stream/stream-entries.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { idAt, openIdAt } from './id-arguments.ts';
import { TrimOptions } from './trim-options.ts';

const ZERO_ID = new CommandError('ERR The ID specified in XADD must be greater than 0-0');
const SMALL_ID = new CommandError('ERR The ID specified in XADD is equal or smaller than the target stream top item');
const EXHAUSTED = new CommandError('ERR The stream has exhausted the last possible ID, unable to add more items');
const TOO_LARGE = new CommandError('ERR Elements are too large to be stored');

/** A whole ID, only its milliseconds, or nothing. */
type WantedId = StreamId | Uint64 | undefined;

function wantedIdAt({ args }: Call, index: number): WantedId {
  return index >= args.count || args.is(index, '*') ? undefined : (openIdAt(args, index) ?? idAt(args, index));
}

function chooseId({ time }: Call, wanted: WantedId, lastId: StreamId): StreamId {
  if (wanted === undefined && time.nowMs > lastId.ms) return new StreamId(time.nowMs, 0);
  const next = lastId.successor();
  if (!next) throw EXHAUSTED;
  if (wanted === undefined || wanted === next.ms) return next;
  const id = typeof wanted === 'object' ? wanted : new StreamId(wanted, 0);
  if (id.compare(next) < 0) throw SMALL_ID;
  return id;
}

export const xadd = command({
  name: 'xadd',
  summary: 'Append an entry to a stream, and optionally trim it.',
  syntax: 'key [NOMKSTREAM] [<MAXLEN | MINID> [= | ~] threshold [LIMIT count]] <* | id> field value [field value ...]',
  since: '5.0.0',
  arity: -5,
  flags: ['write', 'denyoom', 'fast'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, db, reply } = call;
    const trim = new TrimOptions();
    let mayCreate = true;
    let idIndex = 2;
    while (idIndex < args.count && args.lengthAt(idIndex) > 1) {
      const isNoCreate = args.is(idIndex, 'nomkstream');
      const next = isNoCreate ? idIndex + 1 : trim.take(call, idIndex);
      if (next === idIndex) break;
      if (isNoCreate) mayCreate = false;
      idIndex = next;
    }
    const wanted = wantedIdAt(call, idIndex);
    trim.check(call);
    const firstField = idIndex + 1;
    if (args.count - firstField < 2 || (args.count - firstField) % 2 === 1) throw wrongArity('xadd');
    if (typeof wanted === 'object' && wanted.isZero) throw ZERO_ID;

    const stream = mayCreate ? db.editOrCreate(args.at(1), StreamType) : db.edit(args.at(1), StreamType);
    if (!stream) return reply.null();
    const id = chooseId(call, wanted, stream.lastId);
    let bytes = 0;
    for (let i = firstField; i < args.count; i++) bytes += args.lengthAt(i);
    if (bytes > MAX_NODE_BYTES) throw TOO_LARGE;

    stream.append(id, args, firstField, bytes);
    db.changed(stream, 'xadd');
    if (trim.apply(stream) > 0) db.notify(stream, 'xtrim');
    trim.propagate(call, stream, typeof wanted === 'object' ? -1 : idIndex);
    reply.bulk(stream.spell(id));
  },
});
