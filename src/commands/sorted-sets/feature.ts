import { setting } from '../../engine/config/setting.ts';
import { integer, memory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { zadd, zincrby } from './add.ts';
import { combiningCommands } from './combine.ts';
import { zcard, zmscore, zrank, zrevrank, zscan, zscore } from './lookup.ts';
import { popCommands } from './pop.ts';
import { zrandmember } from './random.ts';
import { rangeCommands } from './ranges.ts';
import { removalCommands } from './remove.ts';

const maxListpackEntries = setting({
  name: 'zset-max-listpack-entries',
  aliases: ['zset-max-ziplist-entries'],
  summary: 'The most members that a sorted set keeps in a listpack.',
  type: integer(0, INT64_MAX),
  default: 128,
});

const maxListpackValue = setting({
  name: 'zset-max-listpack-value',
  aliases: ['zset-max-ziplist-value'],
  summary: 'The longest member that a sorted set keeps in a listpack.',
  type: memory(0, INT64_MAX),
  default: 64,
});

export const sortedSetCommands: Feature = {
  settings: [maxListpackEntries, maxListpackValue],
  install({ commands, config, keyspace }) {
    config.of(maxListpackEntries).bind(keyspace.gate.store.limits, 'zsetMaxListpackEntries');
    config.of(maxListpackValue).bind(keyspace.gate.store.limits, 'zsetMaxListpackValue');
    commands.add('sorted-set', [zadd, zincrby, zcard, zscore, zmscore, zrank, zrevrank, zscan, zrandmember]);
    commands.add('sorted-set', [...rangeCommands, ...removalCommands, ...popCommands, ...combiningCommands]);
  },
};
