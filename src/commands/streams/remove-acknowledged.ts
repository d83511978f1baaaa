import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { StreamId } from '../../structures/stream/stream-id.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { openToConsume } from './consumer-turn.ts';
import { idsFrom } from './id-arguments.ts';
import { POLICY_SYNTAX, type Policy, policyAt, References } from './references.ts';

// XDELEX and XACKDEL: deleting entries with regard to the groups that read them.

const BAD_COUNT = new CommandError('ERR Number of IDs must be a positive integer');
const TOO_FEW_IDS = new CommandError('ERR The `numids` parameter must match the number of arguments');
const NO_IDS = new CommandError('ERR IDS option is required');

/** The answer for each ID. */
const Outcome = { notFound: -1, deleted: 1, stillReferenced: 2 } as const;

interface Request {
  readonly policy: Policy;
  readonly firstId: number;
  readonly idCount: number;
}

function parseRequest(args: Args, first: number): Request {
  let policy: Policy | undefined;
  let firstId = 0;
  let idCount = 0;
  for (let i = first; i < args.count; i++) {
    if (args.is(i, 'ids') && i + 1 < args.count) {
      idCount = args.integerIn(i + 1, 1, INT64_MAX, BAD_COUNT);
      firstId = i + 2;
      if (firstId + idCount > args.count) throw TOO_FEW_IDS;
      i += 1 + idCount;
    } else {
      if (policy) throw SYNTAX_ERROR;
      policy = policyAt(args, i);
      if (!policy) throw SYNTAX_ERROR;
    }
  }
  if (idCount === 0) throw NO_IDS;
  return { policy: policy ?? 'keepref', firstId, idCount };
}

function writeNoneFound(reply: Reply, { idCount }: Request): void {
  reply.array(idCount);
  for (let i = 0; i < idCount; i++) reply.integer(Outcome.notFound);
}

function reportDeletions({ db, effects }: Call, stream: StreamValue, ids: readonly StreamId[]): void {
  if (ids.length === 0) return;
  db.changed(stream, 'xdel', ids.length);
  if (!effects.isHeard) return;
  effects.instead('XDEL', db.keyOf(stream));
  for (const id of ids) effects.add(stream.spell(id));
}

export const xdelex = command({
  name: 'xdelex',
  summary: 'Remove entries from a stream, with a choice of what to do about groups that refer to them.',
  syntax: `key ${POLICY_SYNTAX} IDS numids id [id ...]`,
  since: '8.2.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  run(call) {
    const { args, db, reply } = call;
    const stream = db.edit(args.at(1), StreamType);
    const request = parseRequest(args, 2);
    if (!stream) return writeNoneFound(reply, request);
    const { policy, firstId, idCount } = request;
    const ids = idsFrom(args, firstId, firstId + idCount);

    const references = new References(call, stream);
    if (policy === 'delref') references.acknowledgeEverywhere(ids);
    const deleted: StreamId[] = [];
    reply.array(idCount);
    for (const id of ids) {
      const isKept = policy === 'acked' && references.holds(id);
      const isDeleted = !isKept && stream.delete(id);
      if (isDeleted) deleted.push(id);
      reply.integer(isKept ? Outcome.stillReferenced : isDeleted ? Outcome.deleted : Outcome.notFound);
    }
    reportDeletions(call, stream, deleted);
  },
});

export const xackdel = command({
  name: 'xackdel',
  summary: 'Acknowledge entries for a group, and remove them from the stream.',
  syntax: `key group ${POLICY_SYNTAX} IDS numids id [id ...]`,
  since: '8.2.0',
  arity: -6,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'update', 'delete'),
  run(call) {
    const { args, db, reply } = call;
    const stream = openToConsume(db, args.at(1));
    const request = parseRequest(args, 3);
    const group = stream?.group(args.at(2));
    if (!stream || !group) return writeNoneFound(reply, request);
    const { policy, firstId, idCount } = request;
    const ids = idsFrom(args, firstId, firstId + idCount);

    const references = new References(call, stream);
    const doomed: StreamId[] = [];
    reply.array(idCount);
    for (const id of ids) {
      const wasPending = references.acknowledge(group, id);
      const isDoomed = wasPending && !(policy === 'acked' && references.holds(id));
      if (isDoomed) doomed.push(id);
      // An entry that was gone from the stream already counts as deleted.
      reply.integer(isDoomed ? Outcome.deleted : wasPending ? Outcome.stillReferenced : Outcome.notFound);
    }
    if (policy === 'delref') references.acknowledgeEverywhere(doomed);
    reportDeletions(
      call,
      stream,
      doomed.filter((id) => stream.delete(id)),
    );
  },
});
