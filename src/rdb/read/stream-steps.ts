import { deltaFrom, ID_BYTES, StreamId } from '../../structures/stream/stream-id.ts';
import { RdbType } from '../codes.ts';
import { demand } from '../rdb-error.ts';
import type { RdbInput } from './input.ts';
import { CheckedListpack } from './packed.ts';
import type { Step, Steps, ValueSink } from './sink.ts';
import { walkStreamNode } from './stream-entries.ts';

/** A count, and then a step so many times. */
export function* counted(input: RdbInput, each: Step, sink?: ValueSink): Steps {
  let count = 0;
  yield () => {
    count = input.length();
    sink?.expect?.(count);
  };
  for (; count > 0; count--) yield each;
}

export function* streamSteps(input: RdbInput, rdbType: number, sink: ValueSink): Steps {
  const pack = new CheckedListpack();
  const hasCounts = rdbType >= RdbType.streamWithCounts;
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
    demand(pack.open(node).isCanonical, 'corrupt stream node');
    walkStreamNode(pack, masterId, checkEntry);
    sink.streamNode(masterId, node);
  });
  let groupCount = 0;
  yield () => {
    const length = input.length();
    const lastId = input.id();
    // The first ID, which follows from the entries.
    if (hasCounts) input.id();
    const maxDeletedId = hasCounts ? input.id() : StreamId.MIN;
    const entriesAdded = hasCounts ? deltaFrom(0, input.unsigned()) : liveCount;
    groupCount = input.length();
    // Redis 5 could miscount, and later versions pass the wrong length on, so the entries decide.
    demand(length === 0 || lastMasterId, 'stream has a length but no entries');
    demand(lastId.compare(lastLiveId) >= 0, 'stream has an entry past its last ID');
    sink.streamState({ length: liveCount, lastId, maxDeletedId, entriesAdded });
  };
  for (; groupCount > 0; groupCount--) yield* groupSteps(input, rdbType, sink);
  if (rdbType === RdbType.streamWithProducers) yield* producerSteps(input);
}

/** Passes what Redis 8 remembers for its idempotent XADD, which respite does not have. */
function* producerSteps(input: RdbInput): Steps {
  const skipTwoNumbers = (): void => void input.id();
  let producerCount = 0;
  yield skipTwoNumbers;
  yield () => {
    producerCount = input.length();
  };
  for (; producerCount > 0; producerCount--) {
    yield () => void input.string();
    yield* counted(input, () => {
      input.string();
      input.id();
    });
  }
  yield skipTwoNumbers;
}

function* groupSteps(input: RdbInput, rdbType: number, sink: ValueSink): Steps {
  const hasCounts = rdbType >= RdbType.streamWithCounts;
  let unowned = 0;
  let consumerCount = 0;
  yield () => sink.consumerGroup(input.string(), input.id(), hasCounts ? deltaFrom(0, input.unsigned()) : undefined);
  yield* counted(input, () => {
    sink.pendingEntry(input.rawId(), input.int64(), deltaFrom(0, input.unsigned()));
    unowned++;
  });
  yield () => {
    consumerCount = input.length();
  };
  for (; consumerCount > 0; consumerCount--) {
    yield () => {
      const name = input.string();
      const seenAtMs = input.int64();
      sink.consumer(name, seenAtMs, rdbType >= RdbType.streamWithActiveTimes ? input.int64() : seenAtMs);
    };
    yield* counted(input, () => {
      sink.ownedEntry(input.rawId());
      unowned--;
    });
  }
  demand(unowned === 0, 'pending stream entry without a consumer');
}
