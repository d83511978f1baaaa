import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Args } from '../../protocol/args.ts';
import { NO_SUCH_KEY, subcommandSyntaxError } from '../../protocol/command-error.ts';
import type { Int64 } from '../../protocol/integer.ts';
import type { EntryCursor } from '../../structures/stream/entry-cursor.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import { type Consumer, NEVER } from '../../values/stream/consumer.ts';
import { type ConsumerGroup, UNKNOWN_COUNT } from '../../values/stream/consumer-group.ts';
import type { PendingEntry } from '../../values/stream/pending.ts';
import { lagOf } from '../../values/stream/progress.ts';
import { StreamType, type StreamValue } from '../../values/stream/stream-value.ts';
import { listOf, type ReplyTree, writeTree } from '../reply-tree.ts';
import { namedGroup } from './consumer-turn.ts';
import { writeEntries, writeEntry } from './entry-replies.ts';

const DEFAULT_FULL_COUNT = 10;

type Fields = Record<string, ReplyTree>;

function openStream({ args, db }: Call): ReadOnly<StreamValue> {
  const stream = db.read(args.at(2), StreamType);
  if (!stream) throw NO_SUCH_KEY;
  return stream;
}

function integer(value: Int64 | undefined): ReplyTree {
  return value === undefined ? null : (reply) => reply.integer(value);
}

function progressOf(stream: ReadOnly<StreamValue>, group: ReadOnly<ConsumerGroup>): Fields {
  return {
    'last-delivered-id': `${group.lastId}`,
    'entries-read': group.entriesRead === UNKNOWN_COUNT ? null : integer(group.entriesRead),
    lag: integer(lagOf(stream, group)),
  };
}

function pendingOf(list: ReadOnly<ConsumerGroup | Consumer>, limit: number, namesConsumer: boolean): ReplyTree {
  const describe = (entry: ReadOnly<PendingEntry>): ReplyTree => {
    const consumer = namesConsumer ? [`${entry.consumerName}`] : [];
    return [`${entry.id}`, ...consumer, integer(entry.deliveredAtMs), integer(entry.deliveryCount)];
  };
  return listOf(list.pendingEntries(), describe, limit);
}

function fullContents(stream: ReadOnly<StreamValue>, limit: number): Fields {
  return {
    entries: (reply) => writeEntries(reply, stream, stream.range(), limit),
    groups: listOf(stream.groups(), (group) => ({
      name: `${group.name}`,
      ...progressOf(stream, group),
      'pel-count': group.pendingCount,
      'nacked-count': group.releasedCount,
      pending: pendingOf(group, limit, true),
      consumers: listOf(group.consumers(), (consumer) => ({
        name: `${consumer.name}`,
        'seen-time': integer(consumer.seenAtMs),
        'active-time': integer(consumer.activeAtMs),
        'pel-count': consumer.pendingCount,
        pending: pendingOf(consumer, limit, false),
      })),
    })),
  };
}

function briefContents(stream: ReadOnly<StreamValue>): Fields {
  const edge =
    (start: () => EntryCursor): ReplyTree =>
    (reply) => {
      const cursor = start();
      if (cursor.next()) writeEntry(reply, stream, cursor);
      else reply.null();
    };
  return {
    groups: stream.groupCount,
    'first-entry': edge(() => stream.range()),
    'last-entry': edge(() => stream.reverseRange()),
  };
}

function idempotenceOf({ idempotence, idempotenceLimits }: ReadOnly<StreamValue>): Fields {
  return {
    'idmp-duration': idempotenceLimits.durationSeconds,
    'idmp-maxsize': idempotenceLimits.maxMessages,
    'pids-tracked': idempotence?.producerCount ?? 0,
    'iids-tracked': idempotence?.messageCount ?? 0,
    'iids-added': integer(idempotence?.addedCount ?? 0),
    'iids-duplicates': integer(idempotence?.duplicateCount ?? 0),
  };
}

/** How many entries of each list FULL shows. */
function fullLimit(args: Args): number {
  const isWellFormed = args.is(3, 'full') && (args.count === 4 || (args.count === 6 && args.is(4, 'count')));
  if (!isWellFormed) throw subcommandSyntaxError('xinfo', args.text(1));
  const count = args.count === 6 ? args.integer(5) : -1;
  return count < 0 ? DEFAULT_FULL_COUNT : count || Infinity;
}

const inspection = { since: '5.0.0', flags: ['readonly'], keys: keyAt(2, 'RO', 'access') } as const;

const streamInfo = command({
  ...inspection,
  name: 'xinfo|stream',
  summary: 'Describe a stream, with FULL down to its pending entries.',
  syntax: 'key [FULL [COUNT count]]',
  arity: -3,
  run(call) {
    const { args, reply } = call;
    const stream = openStream(call);
    writeTree(reply, {
      length: stream.length,
      'radix-tree-keys': stream.nodeCount,
      'radix-tree-nodes': 1 + stream.branchCount + stream.nodeCount,
      'last-generated-id': `${stream.lastId}`,
      'max-deleted-entry-id': `${stream.maxDeletedId}`,
      'entries-added': integer(stream.entriesAdded),
      'recorded-first-entry-id': `${stream.firstId}`,
      ...idempotenceOf(stream),
      ...(args.count > 3 ? fullContents(stream, fullLimit(args)) : briefContents(stream)),
    });
  },
});

const groupsInfo = command({
  ...inspection,
  name: 'xinfo|groups',
  summary: "Describe a stream's consumer groups.",
  syntax: 'key',
  arity: 3,
  run(call) {
    const stream = openStream(call);
    const groups = listOf(stream.groups(), (group) => ({
      name: `${group.name}`,
      consumers: group.consumerCount,
      pending: group.pendingCount,
      ...progressOf(stream, group),
    }));
    writeTree(call.reply, groups);
  },
});

const consumersInfo = command({
  ...inspection,
  name: 'xinfo|consumers',
  summary: "Describe a group's consumers.",
  syntax: 'key group',
  arity: 4,
  tips: ['nondeterministic_output'],
  run(call) {
    const since = (timeMs: Int64): number => Math.max(call.time.nowMs - Number(timeMs), 0);
    const consumers = listOf(namedGroup(call, openStream(call)).consumers(), (consumer) => ({
      name: `${consumer.name}`,
      pending: consumer.pendingCount,
      idle: since(consumer.seenAtMs),
      inactive: consumer.activeAtMs === NEVER ? NEVER : since(consumer.activeAtMs),
    }));
    writeTree(call.reply, consumers);
  },
});

const xinfo = command({
  name: 'xinfo',
  summary: 'Describe streams, their groups and their consumers.',
  since: '5.0.0',
  arity: -2,
  flags: [],
  categories: [],
  isContainer: true,
});

export const infoCommands: CommandSpec[] = [xinfo, streamInfo, groupsInfo, consumersInfo];
