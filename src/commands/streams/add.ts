import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import type { Uint64 } from '../../protocol/uint64.ts';
import { StreamId } from '../../structures/stream/stream-id.ts';
import { MAX_NODE_BYTES } from '../../values/stream/stream-entries.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { idAt, openIdAt } from './id-arguments.ts';
import { IdempotenceOption } from './idempotence-option.ts';
import { POLICY_SYNTAX } from './references.ts';
import { TrimOptions } from './trim-options.ts';

const ZERO_ID = new CommandError('ERR The ID specified in XADD must be greater than 0-0');
const SMALL_ID = new CommandError('ERR The ID specified in XADD is equal or smaller than the target stream top item');
const EXHAUSTED = new CommandError('ERR The stream has exhausted the last possible ID, unable to add more items');
const ID_WITH_IDMP = new CommandError('ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs');
const TOO_LARGE = new CommandError('ERR Elements are too large to be stored');

/** A field or value, while its entry is put together. */
const ELEMENT_HEAP_BYTES = 128;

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

class AddRequest {
  readonly trim = new TrimOptions();
  mayCreate = true;
  idempotence: IdempotenceOption | undefined = undefined;
  readonly wanted: WantedId;
  readonly firstField: number;

  constructor(call: Call) {
    const { args, client } = call;
    let idIndex = 2;
    while (idIndex < args.count && args.lengthAt(idIndex) > 1) {
      const next = this.#takeOption(call, idIndex);
      if (next === idIndex) break;
      idIndex = next;
    }
    this.wanted = wantedIdAt(call, idIndex);
    this.firstField = idIndex + 1;
    if (this.idempotence && this.wanted !== undefined && !client.mustBeObeyed) throw ID_WITH_IDMP;
    this.trim.check(call);
    if (args.count - this.firstField < 2 || (args.count - this.firstField) % 2 === 1) throw wrongArity('xadd');
    if (typeof this.wanted === 'object' && this.wanted.isZero) throw ZERO_ID;
  }

  /** Returns the index after the option, or the same if there is none. */
  #takeOption(call: Call, index: number): number {
    if (call.args.is(index, 'nomkstream')) {
      this.mayCreate = false;
      return index + 1;
    }
    const idempotence = IdempotenceOption.at(call.args, index, this.idempotence);
    if (!idempotence) return this.trim.take(call, index);
    this.idempotence = idempotence;
    return idempotence.end;
  }
}

function add(call: Call, stream: StreamValue, { wanted, firstField, trim, idempotence }: AddRequest): StreamId {
  const { args, db, effects } = call;
  const id = chooseId(call, wanted, stream.lastId);
  let bytes = 0;
  for (let i = firstField; i < args.count; i++) bytes += args.lengthAt(i);
  if (bytes > MAX_NODE_BYTES) throw TOO_LARGE;

  stream.append(id, args, firstField, bytes);
  // Options that Redis 7 does not know are propagated as commands of their own.
  const isTakenApart = idempotence !== undefined || trim.hasPolicy;
  if (isTakenApart && effects.isHeard) {
    effects.instead('XADD', args.at(1), stream.spell(id));
    for (let i = firstField; i < args.count; i++) effects.add(args.at(i));
  }
  idempotence?.remember(call, stream, firstField);
  db.changed(stream, 'xadd');
  if (trim.apply(call, stream, isTakenApart) > 0) db.notify(stream, 'xtrim');
  if (!isTakenApart) trim.propagate(call, stream, typeof wanted === 'object' ? -1 : firstField - 1);
  return id;
}

export const xadd = command({
  name: 'xadd',
  summary: 'Append an entry to a stream, unless it is a retry, and optionally trim the stream.',
  syntax:
    `key [NOMKSTREAM] ${POLICY_SYNTAX} [IDMPAUTO producer-id | IDMP producer-id idempotent-id] ` +
    '[<MAXLEN | MINID> [= | ~] threshold [LIMIT count]] <* | id> field value [field value ...]',
  since: '5.0.0',
  arity: -5,
  flags: ['write', 'denyoom', 'fast'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RW', 'update'),
  run(call) {
    const { args, client, db, reply } = call;
    const request = new AddRequest(call);
    const { idempotence, wanted, firstField } = request;
    call.heap.borrow(args.count * ELEMENT_HEAP_BYTES);
    const stream = request.mayCreate ? db.editOrCreate(args.at(1), StreamType) : db.edit(args.at(1), StreamType);
    if (!stream) return reply.null();
    if (idempotence && wanted === undefined) {
      const original = idempotence.originalOf(call, stream, firstField);
      if (original) return reply.bulk(stream.spell(original));
      // Redis propagates a retry as it was called. It stays a retry even if this server has forgotten the message.
      if (client.mustBeObeyed) return reply.null();
    }
    reply.bulk(stream.spell(add(call, stream, request)));
  },
});
