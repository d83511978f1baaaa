import type { InterruptedWrite } from '../../engine/dispatch/executor.ts';
import type { Effects } from '../../engine/effects/effects.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import { propagateWhole } from './whole-value.ts';

/**
 * Reports a write that ran out of memory halfway. Nothing says how far it came, so each key that it may have
 * written is propagated whole, as it is now.
 */
export function propagateInterrupted(
  { command, args, editCountBefore }: InterruptedWrite,
  { databases, gate }: Keyspace,
  effects: Effects,
  dump: (value: ReadOnly<Value>) => Slice,
): void {
  const written = [...(command.keysIn(args) ?? [])].filter(({ flags }) => !flags.includes('RO'));
  for (const db of databases.filter(({ lastEdit }) => lastEdit > editCountBefore)) {
    gate.sizes.updateWritten(db.keys);
    for (const { index } of written) {
      const value = db.edit(args.at(index));
      if (value) db.changed(value, 'restore', 1, 'g');
      if (!effects.isHeard) continue;
      const key = args.at(index);
      if (!value || value.isSpent) effects.also(db.index, ['DEL', key]);
      else propagateWhole(effects, db, key, value, dump);
    }
  }
}
