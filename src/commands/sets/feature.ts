import { setting } from '../../engine/config/setting.ts';
import { integer, yesNo } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { algebraCommands } from './algebra.ts';
import { sadd, scard, sismember, smembers, smismember, smove, srem, sscan } from './members.ts';
import { spop, srandmember } from './random.ts';

const maxIntsetEntries = setting({
  name: 'set-max-intset-entries',
  summary: 'The most members that a set of integers keeps as a sorted array.',
  type: integer(0, INT64_MAX),
  default: 512,
});

const maxListpackEntries = setting({
  name: 'set-max-listpack-entries',
  summary: 'The most members that a set keeps in a listpack.',
  type: integer(0, INT64_MAX),
  default: 128,
});

const maxListpackValue = setting({
  name: 'set-max-listpack-value',
  summary: 'The longest member, in bytes, that a set keeps in a listpack.',
  type: integer(0, INT64_MAX),
  default: 64,
});

const lazyServerDel = setting({
  name: 'lazyfree-lazy-server-del',
  summary:
    'Propagate the deletions of SPOP and RESTORE as UNLINK instead of DEL. Big values are freed in the background either way.',
  type: yesNo,
  default: false,
});

export const setCommands: Feature = {
  settings: [maxIntsetEntries, maxListpackEntries, maxListpackValue, lazyServerDel],
  install({ commands, config, keyspace }) {
    const { limits } = keyspace.gate.store;
    config.of(maxIntsetEntries).bind(limits, 'setMaxIntsetEntries');
    config.of(maxListpackEntries).bind(limits, 'setMaxListpackEntries');
    config.of(maxListpackValue).bind(limits, 'setMaxListpackValue');
    commands.add('set', [sadd, srem, smove, scard, sismember, smismember, smembers, sscan]);
    commands.add('set', [spop(config.of(lazyServerDel)), srandmember, ...algebraCommands]);
  },
};
