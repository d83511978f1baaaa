import { RdbType } from '../../codec/codes.ts';
import type { RdbInput } from '../../codec/input.ts';
import { demand } from '../../codec/rdb-error.ts';
import { counted, type Steps, step } from '../../codec/steps.ts';
import { parseInt64 } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { deltaFrom } from '../../protocol/uint64.ts';
import * as allocationBytes from '../../structures/packs/allocation-bytes.ts';
import { ID_BYTES, StreamId } from '../../structures/stream/stream-id.ts';
import { cellOf } from '../cell.ts';
import type { Loader } from '../value-type.ts';
import { walkStreamNode } from './checked-node.ts';
import type { ConsumerGroup } from './consumer-group.ts';
import { MAX_DURATION_SECONDS, MAX_MESSAGES_PER_PRODUCER } from './idempotence.ts';
import { countUpTo } from './progress.ts';
import type { StreamValue } from './stream-value.ts';

/** Each of a stream's RDB types adds fields to the one before. */
export function streamLoader(rdbType: number): Loader<StreamValue, RdbInput> {
  return function* (stream, input) {
    yield* loadEntries(stream, input, rdbType >= RdbType.streamWithCounts);
    for (let left = yield* step(() => input.length()); left > 0; left--) yield* loadGroup(stream, input, rdbType);
    if (rdbType >= RdbType.streamWithProducers) yield* loadIdempotence(stream, input);
  };
}

/** Takes the AUX field that may follow a stream: a time for each consumer, in the order of groups and names. */
export function loadActiveTimes(stream: StreamValue, text: string): void {
  const times = text.split(' ');
  let index = 0;
  for (const group of stream.groups()) {
    for (const consumer of group.consumers()) {
      const timeMs = parseInt64(Slice.of(times[index++] ?? ''));
      demand(timeMs !== undefined, 'invalid active time of a stream consumer');
      consumer.activeAtMs = timeMs;
    }
  }
}

function* loadEntries(stream: StreamValue, input: RdbInput, hasCounts: boolean): Steps {
  let liveCount = 0;
  let lastLiveId = StreamId.MIN;
  let lastMasterId: StreamId | undefined;
  const checkEntry = (id: StreamId): void => {
    demand(liveCount++ === 0 || id.compare(lastLiveId) > 0, 'stream entries out of order');
    lastLiveId = id;
  };
  yield* counted(input, () => {
    const key = input.string(0);
    const node = input.string(1);
    demand(key.length === ID_BYTES, 'stream node key is no ID');
    const masterId = StreamId.read(key.block, key.start);
    demand(!lastMasterId || masterId.compare(lastMasterId) > 0, 'stream nodes out of order');
    lastMasterId = masterId;
    demand(input.pack.open(node).isCanonical, 'corrupt stream node');
    walkStreamNode(input.pack, masterId, checkEntry);
    stream.adoptNode({ masterId, listpack: allocationBytes.create(cellOf(stream).arena, node) });
  });
  yield () => {
    const length = input.length();
    const lastId = input.id();
    // The first ID, which follows from the entries.
    if (hasCounts) input.id();
    const maxDeletedId = hasCounts ? input.id() : StreamId.MIN;
    const entriesAdded = hasCounts ? deltaFrom(0, input.unsigned()) : liveCount;
    // Redis 5 could miscount, and later versions pass the wrong length on, so the entries decide.
    demand(length === 0 || lastMasterId, 'stream has a length but no entries');
    demand(lastId.compare(lastLiveId) >= 0, 'stream has an entry past its last ID');
    Object.assign(stream, { length: liveCount, lastId, maxDeletedId, entriesAdded }).recordFirstId();
  };
}

function* loadGroup(stream: StreamValue, input: RdbInput, rdbType: number): Steps {
  const group = yield* step(() => {
    const [name, lastId] = [input.string(), input.id()];
    const hasCount = rdbType >= RdbType.streamWithCounts;
    const created = stream.createGroup(
      name,
      lastId,
      hasCount ? deltaFrom(0, input.unsigned()) : countUpTo(stream, lastId),
    );
    demand(created, 'duplicate consumer group');
    return created;
  });
  yield* counted(input, () => {
    const entry = group.addPending(input.rawId(), input.int64(), deltaFrom(0, input.unsigned()));
    demand(entry, 'duplicate pending stream entry');
  });
  let owned = 0;
  for (let left = yield* step(() => input.length()); left > 0; left--)
    owned += yield* loadConsumer(group, input, rdbType);
  if (rdbType >= RdbType.streamWithReleases) {
    yield* counted(input, () => {
      const entry = group.findPending(input.rawId());
      demand(
        entry && !entry.hasConsumer && !entry.isReleased,
        'released entry is not pending, or is owned or released',
      );
      group.release(entry);
    });
  }
  yield () => demand(owned + group.releasedCount === group.pendingCount, 'pending stream entry without a consumer');
}

/** Returns how many entries the consumer owns. */
function* loadConsumer(group: ConsumerGroup, input: RdbInput, rdbType: number): Steps<number> {
  const consumer = yield* step(() => {
    const [name, seenAtMs] = [input.string(), input.int64()];
    const activeAtMs = rdbType >= RdbType.streamWithActiveTimes ? input.int64() : seenAtMs;
    const created = group.createConsumer(name, seenAtMs);
    demand(created, 'duplicate stream consumer');
    created.activeAtMs = activeAtMs;
    return created;
  });
  yield* counted(input, () => {
    const entry = group.findPending(input.rawId());
    demand(entry && !entry.hasConsumer, 'consumer owns an entry that is not pending, or is already owned');
    entry.assignTo(consumer);
  });
  return consumer.pendingCount;
}

/** Redis writes this for every stream. One that has never used it is left without, and so can be saved for Redis 7. */
function* loadIdempotence(stream: StreamValue, input: RdbInput): Steps {
  yield () => {
    const [durationSeconds, maxMessages] = [input.length(), input.length()];
    demand(durationSeconds >= 1 && durationSeconds <= MAX_DURATION_SECONDS, 'invalid IDMP duration');
    demand(maxMessages >= 1 && maxMessages <= MAX_MESSAGES_PER_PRODUCER, 'invalid IDMP size');
    const defaults = stream.idempotenceLimits;
    if (durationSeconds !== defaults.durationSeconds || maxMessages !== defaults.maxMessages)
      stream.startIdempotence().setLimits({ durationSeconds, maxMessages });
  };
  for (let left = yield* step(() => input.length()); left > 0; left--) {
    const producer = yield* step(() => input.string().copy());
    yield* counted(input, () => {
      const [name, id] = [input.string(), input.id()];
      demand(producer.length > 0 && name.length > 0, 'empty IDMP producer or message');
      stream.rememberMessage(producer, { name, id });
    });
  }
  yield () => {
    const [addedCount, duplicateCount] = [deltaFrom(0, input.unsigned()), deltaFrom(0, input.unsigned())];
    if (stream.idempotence || addedCount !== 0 || duplicateCount !== 0)
      Object.assign(stream.startIdempotence(), { addedCount, duplicateCount });
  };
}
