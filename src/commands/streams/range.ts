import type { Call } from '../../engine/dispatch/call.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { writeEntries } from './entry-replies.ts';
import { endAt, startAt } from './id-arguments.ts';

function replyWithRange({ args, db, reply }: Call, isReverse: boolean): void {
  const start = startAt(args, isReverse ? 3 : 2);
  const end = endAt(args, isReverse ? 2 : 3);
  let limit = Infinity;
  for (let i = 4; i < args.count; i += 2) {
    if (!args.is(i, 'count') || i + 1 === args.count) throw SYNTAX_ERROR;
    limit = args.integer(i + 1);
  }
  const stream = db.read(args.at(1), StreamType);
  if (!stream) return reply.array(0);
  if (limit <= 0) return reply.nullArray();
  writeEntries(reply, stream, isReverse ? stream.reverseRange(start, end) : stream.range(start, end), limit);
}

export const xrange = command({
  name: 'xrange',
  summary: "Get a stream's entries between two IDs.",
  syntax: 'key start end [COUNT count]',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly'],
  keys: firstKey('RO', 'access'),
  run: (call) => replyWithRange(call, false),
});

export const xrevrange = command({
  ...xrange,
  name: 'xrevrange',
  summary: "Get a stream's entries between two IDs, the newest first.",
  syntax: 'key end start [COUNT count]',
  run: (call) => replyWithRange(call, true),
});

export const xlen = command({
  name: 'xlen',
  summary: 'Count the entries of a stream.',
  syntax: 'key',
  since: '5.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO'),
  run: ({ args, db, reply }) => reply.integer(db.read(args.at(1), StreamType)?.length ?? 0),
});
