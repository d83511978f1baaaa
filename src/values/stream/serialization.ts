import { RdbType } from '../../codec/codes.ts';
import type { KeyCommands } from '../../codec/key-commands.ts';
import type { RdbOutput } from '../../codec/output.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { ID_BYTES } from '../../structures/stream/stream-id.ts';
import type { RdbForm, Writer } from '../value-type.ts';
import { walkStreamNode } from './checked-node.ts';
import { type FrozenGroup, type FrozenStream, freezeStream } from './frozen-stream.ts';
import { loadActiveTimes, streamLoader } from './loading.ts';
import type { StreamValue } from './stream-value.ts';

/** Follows a stream in version 10, which has no place for its consumers' active times. Redis skips it. */
const ACTIVE_TIMES_AUX = 'respite-active-times';

export const rdb: RdbForm<StreamValue> = {
  typeOf: () => RdbType.streamWithCounts,
  save: (stream, out, freezer) => saveStream(freezeStream(stream, freezer), out),
  loaders: Object.fromEntries(
    [RdbType.stream, RdbType.streamWithCounts, RdbType.streamWithActiveTimes, RdbType.streamWithProducers].map(
      (rdbType) => [rdbType, streamLoader(rdbType)],
    ),
  ),
  auxFields: { [ACTIVE_TIMES_AUX]: loadActiveTimes },
};

export const rewrite: Writer<StreamValue, KeyCommands> = (stream, out, freezer) =>
  rewriteStream(freezeStream(stream, freezer), out);

function* saveStream(stream: FrozenStream, out: RdbOutput): Walk {
  out.length(stream.nodeCount);
  for (const { masterId, listpack } of stream.nodes.items()) {
    out.length(ID_BYTES);
    out.rawId(masterId);
    for (const bytes of listpack) out.string(bytes);
    yield;
  }
  out.length(stream.length);
  out.id(stream.lastId);
  out.id(stream.firstId);
  out.id(stream.maxDeletedId);
  out.length(stream.entriesAdded);
  out.length(stream.groups.length);
  for (const group of stream.groups) yield* saveGroup(group, out);
  const consumers = stream.groups.flatMap((group) => group.consumers);
  if (consumers.some(({ activeAtMs, seenAtMs }) => activeAtMs !== seenAtMs))
    out.aux(ACTIVE_TIMES_AUX, consumers.map(({ activeAtMs }) => activeAtMs).join(' '));
}

function* saveGroup(group: FrozenGroup, out: RdbOutput): Walk {
  out.string(group.name);
  out.id(group.lastId);
  out.length(group.entriesRead);
  out.length(group.pendingCount);
  for (const entry of group.pending.items()) {
    out.rawId(entry.id);
    out.int64(entry.deliveredAtMs);
    out.length(entry.deliveryCount);
    yield;
  }
  out.length(group.consumers.length);
  for (const consumer of group.consumers) {
    out.string(consumer.name);
    out.int64(consumer.seenAtMs);
    out.length(consumer.pendingCount);
    for (const id of consumer.pendingIds.items()) yield out.rawId(id);
  }
}

/** As in Redis, commands cannot bring back a consumer's times, nor a pending entry that was deleted from the stream. */
function* rewriteStream(stream: FrozenStream, out: KeyCommands): Walk {
  const { key } = out;
  for (const { masterId, listpack } of stream.nodes.items()) {
    for (const bytes of listpack)
      walkStreamNode(
        out.pack.reopen(bytes),
        masterId,
        (id, fieldCount) => out.command(['XADD', key, id.toString()], 2 * fieldCount),
        (text) => out.argument(text),
      );
    yield;
  }
  if (stream.length === 0) out.command(['XADD', key, 'MAXLEN', 0, '0-1', 'x', 'y']);
  const counts = ['ENTRIESADDED', stream.entriesAdded, 'MAXDELETEDID', stream.maxDeletedId.toString()];
  out.command(['XSETID', key, stream.lastId.toString(), ...counts]);
  for (const { name, lastId, entriesRead, consumers, pending } of stream.groups) {
    out.command(['XGROUP', 'CREATE', key, name, lastId.toString(), 'ENTRIESREAD', entriesRead]);
    for (const consumer of consumers) out.command(['XGROUP', 'CREATECONSUMER', key, name, consumer.name]);
    for (const { id, deliveredAtMs, deliveryCount, consumerName } of pending.items()) {
      const options = ['TIME', deliveredAtMs, 'RETRYCOUNT', deliveryCount, 'JUSTID', 'FORCE'];
      yield out.command(['XCLAIM', key, name, consumerName, 0, id.toString(), ...options]);
    }
  }
}
