import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import { type ConsumerGroup, UNKNOWN_COUNT } from '../../values/stream/consumer-group.ts';
import { plausibleCount } from '../../values/stream/progress.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { namedGroup } from './consumer-turn.ts';
import { boundAt, idAt } from './id-arguments.ts';

const NO_STREAM = new CommandError(
  'ERR The XGROUP subcommand requires the key to exist. ' +
    'Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
);
const BAD_ENTRIES_READ = new CommandError('ERR value for ENTRIESREAD must be positive or -1');
const NAME_TAKEN = new CommandError('BUSYGROUP Consumer Group name already exists');

const MAX_CREATE_ARGUMENTS = 8;
const MAX_SETID_ARGUMENTS = 7;

function parseOptions(args: Args, isCreate: boolean): { makesStream: boolean; entriesRead: Int64 } {
  let makesStream = false;
  let entriesRead: Int64 = UNKNOWN_COUNT;
  for (let i = 5; i < args.count; i++) {
    if (isCreate && args.is(i, 'mkstream')) makesStream = true;
    else if (args.is(i, 'entriesread') && i + 1 < args.count) entriesRead = args.int64(++i);
    else throw subcommandSyntaxError('xgroup', args.text(1));
    if (entriesRead < UNKNOWN_COUNT) throw BAD_ENTRIES_READ;
  }
  return { makesStream, entriesRead };
}

function openStream({ args, db }: Call): StreamValue {
  const stream = db.edit(args.at(2), StreamType);
  if (!stream) throw NO_STREAM;
  return stream;
}

function reportChange({ db }: Call, stream: StreamValue, event: string): void {
  db.changedUnwatched(stream);
  db.notify(stream, event);
}

/** Lowers each count of entries read that is more than the stream has had. A Redis 7 replica must be told so. */
export function capEntriesRead(
  { args, db, effects }: Call,
  stream: StreamValue,
  groups: Iterable<ConsumerGroup>,
): void {
  effects.verbatim(args);
  for (const group of groups) {
    const count = plausibleCount(stream, group.entriesRead);
    if (count === group.entriesRead) continue;
    group.entriesRead = count;
    effects.instead('XGROUP', 'SETID', db.keyOf(stream), group.name, stream.spell(group.lastId), 'ENTRIESREAD', count);
  }
}

const create = command({
  name: 'xgroup|create',
  summary: 'Create a consumer group.',
  syntax: 'key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]',
  since: '5.0.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: keyAt(2, 'RW', 'insert'),
  run(call) {
    const { args, db, reply } = call;
    const { makesStream, entriesRead } = parseOptions(args, true);
    const stream = makesStream ? db.editOrCreate(args.at(2), StreamType) : openStream(call);
    if (args.count > MAX_CREATE_ARGUMENTS) throw subcommandSyntaxError('xgroup', args.text(1));
    const lastId = args.is(4, '$') ? stream.lastId : idAt(args, 4);
    const group = stream.createGroup(args.at(3), lastId, entriesRead);
    if (!group) throw NAME_TAKEN;
    if (db.isNew(stream)) db.changed(stream, 'xgroup-create');
    else reportChange(call, stream, 'xgroup-create');
    capEntriesRead(call, stream, [group]);
    reply.ok();
  },
});

const setid = command({
  name: 'xgroup|setid',
  summary: 'Set the last ID that a group was given.',
  syntax: 'key group <id | $> [ENTRIESREAD entries-read]',
  since: '5.0.0',
  arity: -5,
  flags: ['write'],
  keys: keyAt(2, 'RW', 'update'),
  run(call) {
    const { args, reply } = call;
    const { entriesRead } = parseOptions(args, false);
    const stream = openStream(call);
    const group = namedGroup(call, stream);
    if (args.count > MAX_SETID_ARGUMENTS) throw subcommandSyntaxError('xgroup', args.text(1));
    group.lastId = args.is(4, '$') ? stream.lastId : boundAt(args, 4);
    group.entriesRead = entriesRead;
    reportChange(call, stream, 'xgroup-setid');
    capEntriesRead(call, stream, [group]);
    reply.ok();
  },
});

const destroy = command({
  name: 'xgroup|destroy',
  summary: 'Delete a group with its consumers and pending entries.',
  syntax: 'key group',
  since: '5.0.0',
  arity: 4,
  flags: ['write'],
  keys: keyAt(2, 'RW', 'delete'),
  run(call) {
    const { args, blocking, db, reply } = call;
    const stream = openStream(call);
    const group = stream.group(args.at(3));
    if (!group) return reply.integer(0);
    stream.destroyGroup(group);
    reportChange(call, stream, 'xgroup-destroy');
    blocking.markReady(db.index, args.at(2), db.keyHashOf(stream));
    reply.integer(1);
  },
});

const createconsumer = command({
  name: 'xgroup|createconsumer',
  summary: 'Add a consumer to a group.',
  syntax: 'key group consumer',
  since: '6.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: keyAt(2, 'RW', 'insert'),
  run(call) {
    const { args, reply, time } = call;
    const stream = openStream(call);
    if (!namedGroup(call, stream).createConsumer(args.at(4), time.nowMs)) return reply.integer(0);
    reportChange(call, stream, 'xgroup-createconsumer');
    reply.integer(1);
  },
});

const delconsumer = command({
  name: 'xgroup|delconsumer',
  summary: 'Delete a consumer with its pending entries.',
  syntax: 'key group consumer',
  since: '5.0.0',
  arity: 5,
  flags: ['write'],
  keys: keyAt(2, 'RW', 'delete'),
  run(call) {
    const { args, reply } = call;
    const stream = openStream(call);
    const group = namedGroup(call, stream);
    const consumer = group.consumer(args.at(4));
    if (!consumer) return reply.integer(0);
    reply.integer(consumer.pendingCount);
    group.deleteConsumer(consumer);
    reportChange(call, stream, 'xgroup-delconsumer');
  },
});

const xgroup = command({
  name: 'xgroup',
  summary: 'Manage the consumer groups of a stream.',
  since: '5.0.0',
  arity: -2,
  flags: [],
  categories: [],
  isContainer: true,
});

export const groupCommands: CommandSpec[] = [xgroup, create, setid, destroy, createconsumer, delconsumer];
