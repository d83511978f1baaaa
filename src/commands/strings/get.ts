import { command } from '../../engine/command.ts';
import { firstKey } from '../../engine/key-spec.ts';
import { StringType } from '../../values/string-value.ts';

export const get = command({
  name: 'get',
  summary: 'Read a string.',
  syntax: 'key',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: firstKey('RO', 'access'),
  run({ args, db, reply }) {
    reply.bulkOrNull(db.read(args.at(1), StringType)?.bytes());
  },
});
