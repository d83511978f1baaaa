import type { FeaturePart } from '../../engine/engine.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { xadd } from './add.ts';
import { xautoclaim, xclaim } from './claim.ts';
import { groupCommands } from './groups.ts';
import { xcfgset, xidmprecord } from './idempotence.ts';
import { infoCommands } from './info.ts';
import { xack, xpending } from './pending.ts';
import { xlen, xrange, xrevrange } from './range.ts';
import { xread } from './read.ts';
import { xreadgroup } from './read-group.ts';
import { xnack } from './release.ts';
import { xdel, xtrim } from './remove.ts';
import { xackdel, xdelex } from './remove-acknowledged.ts';
import { xsetid } from './set-id.ts';

export const streams: FeaturePart = {
  types: [StreamType],
  install({ commands }) {
    commands.add('stream', [xadd, xtrim, xdel, xsetid, xlen, xrange, xrevrange, xread]);
    commands.add('stream', [xreadgroup, xack, xpending, xclaim, xautoclaim, ...groupCommands, ...infoCommands]);
    commands.add('stream', [xdelex, xackdel, xnack, xcfgset, xidmprecord]);
  },
};
