import { setting } from '../../engine/config/setting.ts';
import { integer, memory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { xadd } from './add.ts';
import { xautoclaim, xclaim } from './claim.ts';
import { groupCommands } from './groups.ts';
import { infoCommands } from './info.ts';
import { xack, xpending } from './pending.ts';
import { xlen, xrange, xrevrange } from './range.ts';
import { xread } from './read.ts';
import { xreadgroup } from './read-group.ts';
import { xdel, xtrim } from './remove.ts';
import { xsetid } from './set-id.ts';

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

export const streamCommands: Feature = {
  settings: [nodeMaxBytes, nodeMaxEntries],
  install({ commands, config, keyspace }) {
    const { limits } = keyspace.gate.store;
    config.of(nodeMaxBytes).bind(limits, 'streamNodeMaxBytes');
    config.of(nodeMaxEntries).bind(limits, 'streamNodeMaxEntries');
    commands.add('stream', [xadd, xtrim, xdel, xsetid, xlen, xrange, xrevrange, xread]);
    commands.add('stream', [xreadgroup, xack, xpending, xclaim, xautoclaim, ...groupCommands, ...infoCommands]);
  },
};
