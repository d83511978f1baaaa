import { RdbType } from '../../codec/codes.ts';
import type { RdbOutput } from '../../codec/output.ts';
import type { Walk } from '../../structures/arena/evacuation.ts';
import { ID_BYTES } from '../../structures/stream/stream-id.ts';
import { cellOf } from '../cell.ts';
import type { ReadOnly } from '../read-only.ts';
import type { RdbForm } from '../value-type.ts';
import { type FrozenGroup, type FrozenIdempotence, type FrozenStream, freezeStream } from './frozen-stream.ts';
import type { IdempotenceLimits } from './idempotence.ts';
import { loadActiveTimes, streamLoader } from './loading.ts';
import { rdbTypeOf } from './rdb-type.ts';
import type { StreamValue } from './stream-value.ts';

/** Follows a stream in version 10, which has no place for its consumers' active times. Redis skips it. */
const ACTIVE_TIMES_AUX = 'respite-active-times';

function typeOf(stream: ReadOnly<StreamValue>): number {
  const { arena, pointer } = cellOf(stream);
  return rdbTypeOf(arena, pointer);
}

export const rdb: RdbForm<StreamValue> = {
  typeOf,
  newestTypeIn: (keys) => keys.newestStreamType,
  save(stream, out, freezer) {
    const { durationSeconds, maxMessages } = stream.idempotenceLimits;
    return saveStream(freezeStream(stream, freezer), typeOf(stream), { durationSeconds, maxMessages }, out);
  },
  loaders: Object.fromEntries(
    [
      RdbType.stream,
      RdbType.streamWithCounts,
      RdbType.streamWithActiveTimes,
      RdbType.streamWithProducers,
      RdbType.streamWithReleases,
    ].map((rdbType) => [rdbType, streamLoader(rdbType)]),
  ),
  auxFields: { [ACTIVE_TIMES_AUX]: loadActiveTimes },
};

function* saveStream(stream: FrozenStream, rdbType: number, limits: IdempotenceLimits, out: RdbOutput): Walk {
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
  for (const group of stream.groups) yield* saveGroup(group, rdbType, out);
  if (rdbType >= RdbType.streamWithProducers) return yield* saveIdempotence(stream.idempotence, limits, out);
  const consumers = stream.groups.flatMap((group) => group.consumers);
  if (consumers.some(({ activeAtMs, seenAtMs }) => activeAtMs !== seenAtMs))
    out.aux(ACTIVE_TIMES_AUX, consumers.map(({ activeAtMs }) => activeAtMs).join(' '));
}

function* saveGroup(group: FrozenGroup, rdbType: number, out: RdbOutput): Walk {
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
    if (rdbType >= RdbType.streamWithActiveTimes) out.int64(consumer.activeAtMs);
    out.length(consumer.pendingCount);
    for (const id of consumer.pendingIds.items()) yield out.rawId(id);
  }
  if (rdbType < RdbType.streamWithReleases) return;
  out.length(group.releasedCount);
  for (const id of group.releasedIds.items()) yield out.rawId(id);
}

function* saveIdempotence(idempotence: FrozenIdempotence | undefined, limits: IdempotenceLimits, out: RdbOutput): Walk {
  out.length(limits.durationSeconds);
  out.length(limits.maxMessages);
  out.length(idempotence?.producerCount ?? 0);
  for (const producer of idempotence?.producers.items() ?? []) {
    out.string(producer.name);
    out.length(producer.messages.length);
    for (const { name, id } of producer.messages) {
      out.string(name);
      yield out.id(id);
    }
  }
  out.length(idempotence?.addedCount ?? 0);
  out.length(idempotence?.duplicateCount ?? 0);
}
