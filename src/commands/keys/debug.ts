import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import { digestDatabases, digestValue } from '../../keyspace/digest.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { Slice } from '../../protocol/slice.ts';
import { Digest } from '../../values/digest.ts';

const NOT_POSITIVE = new CommandError('ERR value is out of range, must be positive');

/** The DEBUG subcommands that look at keys. They see expired keys that are not deleted yet. */
export function keyDebugCommands({ databases, gate }: Keyspace): DebugSpec[] {
  const digest: DebugSpec = {
    name: 'digest',
    summary: 'Fingerprint all data. Real Redis gives the same digest for the same data.',
    arity: 2,
    run: ({ reply }) => reply.status(digestDatabases(databases).toHex()),
  };

  const digestOfValues: DebugSpec = {
    name: 'digest-value',
    summary: 'Fingerprint the values of keys.',
    syntax: '[key [key ...]]',
    arity: -2,
    run({ args, db, reply }) {
      reply.array(args.count - 2);
      for (const key of args.range(2)) {
        const value = db.stored(key);
        reply.status((value ? digestValue(db, value) : new Digest()).toHex());
      }
    },
  };

  const populate: DebugSpec = {
    name: 'populate',
    summary: 'Create string keys named prefix:0 and so on. They are not propagated.',
    syntax: 'count [prefix [size]]',
    arity: -3,
    run({ args, db, effects, limits, reply }) {
      const count = args.integerIn(2, 0, INT64_MAX, NOT_POSITIVE);
      const prefix = args.count > 3 ? args.text(3) : 'key';
      const size = args.count > 4 ? args.integerIn(4, 0, limits.maxBulkBytes, NOT_POSITIVE) : 0;
      const { dirty } = gate;
      effects.wereBypassed = true;
      for (let i = 0; i < count; i++) {
        const key = Slice.of(`${prefix}:${i}`);
        const text = size === 0 ? `value:${i}` : `value:${i}`.padEnd(size, '\0').slice(0, size);
        if (!db.edit(key)) db.changed(db.setString(key, Slice.of(text)), 'set');
        gate.openValues.clear();
        gate.dirty = dirty;
      }
      reply.ok();
    },
  };

  return [digest, digestOfValues, populate];
}
