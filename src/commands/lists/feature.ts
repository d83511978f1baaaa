import { INT32_MAX } from '../../engine/config/core-settings.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer, parseMemory } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { lindex, llen, lrange, lset, ltrim } from './by-index.ts';
import { linsert, lpos, lrem } from './by-value.ts';
import { blmove, brpoplpush, lmove, rpoplpush } from './move.ts';
import { popCommands } from './pop.ts';
import { pushCommands } from './push.ts';

const MAX_PACKED_THRESHOLD_BYTES = 2 ** 32 - 2 ** 20;
const BAD_THRESHOLD = new CommandError('ERR argument must be a memory value bigger than 1 and smaller than 4gb');

const maxListpackSize = setting({
  name: 'list-max-listpack-size',
  aliases: ['list-max-ziplist-size'],
  summary: 'The most elements in one listpack of a list or, from -1 to -5, its size from 4 to 64 KiB.',
  type: integer(-INT32_MAX - 1, INT32_MAX),
  default: -2,
});

const compressDepth = setting({
  name: 'list-compress-depth',
  summary: 'How many nodes at each end of a list are not compressed. 0 turns compression off.',
  type: integer(0, INT32_MAX),
  default: 0,
});

export const listCommands: Feature = {
  settings: [maxListpackSize, compressDepth],
  install({ commands, config, debug, keyspace }) {
    const { limits } = keyspace.gate.store;
    config.of(maxListpackSize).bind(limits, 'listMaxListpackSize');
    config.of(compressDepth).bind(limits, 'listCompressDepth');
    commands.add('list', [...pushCommands, ...popCommands, lmove, rpoplpush, blmove, brpoplpush]);
    commands.add('list', [llen, lindex, lset, lrange, ltrim, lpos, linsert, lrem]);
    debug.add({
      name: 'quicklist-packed-threshold',
      summary: 'Give list elements of this size or more a node of their own; 0 restores the default.',
      syntax: 'size',
      arity: 3,
      run({ args, reply }) {
        const bytes = parseMemory(args.text(2));
        if (bytes === undefined || bytes > MAX_PACKED_THRESHOLD_BYTES) throw BAD_THRESHOLD;
        limits.listPackedThresholdBytes = Number(bytes);
        reply.ok();
      },
    });
  },
};
