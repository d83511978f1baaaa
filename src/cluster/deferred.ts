import type { Engine } from '../engine/engine.ts';
import { ATOMIC_MIGRATION_COMMANDS, trimslots } from './commands/atomic-migration.ts';
import { bindCommand } from './commands/cluster-command.ts';
import { CONNECTION_COMMANDS } from './commands/connection.ts';
import { debugCommands } from './commands/debug.ts';
import { EPOCH_COMMANDS } from './commands/epochs.ts';
import { KEY_COMMANDS } from './commands/keys.ts';
import { MEMBERSHIP_COMMANDS } from './commands/membership.ts';
import { NODE_REPORT_COMMANDS } from './commands/node-reports.ts';
import { setslot } from './commands/setslot.ts';
import { ASSIGNMENT_COMMANDS } from './commands/slot-assignment.ts';
import { SLOT_REPORT_COMMANDS } from './commands/slot-reports.ts';
import { slotStats } from './commands/slot-stats.ts';
import type { Member } from './member.ts';

const COMMANDS = [
  ...CONNECTION_COMMANDS,
  ...KEY_COMMANDS,
  ...ASSIGNMENT_COMMANDS,
  setslot,
  ...MEMBERSHIP_COMMANDS,
  ...EPOCH_COMMANDS,
  ...NODE_REPORT_COMMANDS,
  ...SLOT_REPORT_COMMANDS,
  slotStats,
  ...ATOMIC_MIGRATION_COMMANDS,
];

/** Without a member, the commands only refuse. */
export function installCommands({ commands, debug }: Engine, member: Member | undefined): void {
  commands.add('cluster', [
    {
      name: 'cluster',
      summary: 'Inspect and change the cluster.',
      since: '3.0.0',
      helpSince: '5.0.0',
      arity: -2,
      flags: [],
      isContainer: true,
    },
    ...COMMANDS.map((spec) => bindCommand(spec, member)),
  ]);
  commands.add('server', [bindCommand(trimslots, member)]);
  debug.add(...debugCommands(member));
}
