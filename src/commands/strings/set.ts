import { command } from '../../engine/command.ts';
import { firstKey } from '../../engine/key-spec.ts';

export const set = command({
  name: 'set',
  summary: 'Make a key hold a string, whatever it held before.',
  syntax: 'key value',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'denyoom'],
  keys: firstKey('OW', 'update'),
  run({ args, db, reply }) {
    db.changed(db.setString(args.at(1), args.at(2)), 'set');
    reply.ok();
  },
});
