import { setting } from '../../engine/config/setting.ts';
import { integer, memory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { MAX_DURATION_SECONDS, MAX_MESSAGES_PER_PRODUCER } from '../../values/stream/idempotence.ts';
import { streams } from './deferred.ts';
import { expireMessages } from './message-expiry.ts';

const nodeMaxBytes = setting({
  name: 'stream-node-max-bytes',
  summary: 'The size at which a stream starts a new node; 0 sets no limit.',
  type: memory(0, INT64_MAX),
  default: 4096,
});

const nodeMaxEntries = setting({
  name: 'stream-node-max-entries',
  summary: 'The most entries in one node of a stream; 0 sets no limit.',
  type: integer(0, INT64_MAX),
  default: 100,
});

const idempotenceDuration = setting({
  name: 'stream-idmp-duration',
  summary: "For how many seconds a stream remembers a producer's message, unless XCFGSET says otherwise.",
  type: integer(1, MAX_DURATION_SECONDS),
  default: 100,
});

const idempotenceMaxSize = setting({
  name: 'stream-idmp-maxsize',
  summary: 'How many messages a stream remembers of each producer, unless XCFGSET says otherwise.',
  type: integer(1, MAX_MESSAGES_PER_PRODUCER),
  default: 100,
});

export const streamCommands: Feature = {
  settings: [nodeMaxBytes, nodeMaxEntries, idempotenceDuration, idempotenceMaxSize],
  deferred: { prefixes: ['x'], load: () => streams },
  install(engine) {
    const { background, blocking, config, keyspace } = engine;
    const { limits } = keyspace.gate.store;
    config.of(nodeMaxBytes).bind(limits, 'streamNodeMaxBytes');
    config.of(nodeMaxEntries).bind(limits, 'streamNodeMaxEntries');
    config.of(idempotenceDuration).bind(limits.streamIdempotence, 'durationSeconds');
    config.of(idempotenceMaxSize).bind(limits.streamIdempotence, 'maxMessages');
    background.tick.listen(blocking.checkDueKeys);
    background.timeJumped.listen(blocking.checkDueKeys);
    expireMessages(engine);
  },
};
