import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { StreamType } from '../../values/stream/stream-value.ts';
import { idsFrom } from './id-arguments.ts';
import { POLICY_SYNTAX } from './references.ts';
import { TrimOptions } from './trim-options.ts';

export const xtrim = command({
  name: 'xtrim',
  summary: "Remove a stream's oldest entries.",
  syntax: `key <MAXLEN | MINID> [= | ~] threshold [LIMIT count] ${POLICY_SYNTAX}`,
  since: '5.0.0',
  arity: -4,
  flags: ['write'],
  tips: ['nondeterministic_output'],
  keys: firstKey('RW', 'delete'),
  run(call) {
    const { args, db, reply } = call;
    const trim = new TrimOptions().takeAll(call);
    const stream = db.edit(args.at(1), StreamType);
    if (!stream) return reply.integer(0);
    const removed = trim.apply(call, stream);
    if (removed > 0) {
      db.changed(stream, 'xtrim', removed);
      if (!trim.hasPolicy) trim.propagate(call, stream);
    }
    reply.integer(removed);
  },
});

export const xdel = command({
  name: 'xdel',
  summary: 'Remove entries from a stream by their IDs.',
  syntax: 'key id [id ...]',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: firstKey('RW', 'delete'),
  run({ args, db, reply }) {
    const stream = db.edit(args.at(1), StreamType);
    if (!stream) return reply.integer(0);
    let removed = 0;
    for (const id of idsFrom(args, 2)) if (stream.delete(id)) removed++;
    if (removed > 0) db.changed(stream, 'xdel', removed);
    reply.integer(removed);
  },
});
