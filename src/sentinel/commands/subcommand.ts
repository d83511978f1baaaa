import type { CommandSpec } from '../../engine/dispatch/command.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { Directory } from '../monitoring/directory.ts';
import type { Group } from '../monitoring/group.ts';
import type { Self } from '../self.ts';

export const SENTINEL_FLAGS = ['admin', 'sentinel'] as const;
export const FIRST_VERSION = '2.8.4';
export const NOT_SAVED = new CommandError('ERR Failed to save config file. Check server logs.');

/** Declares a subcommand of SENTINEL. */
export function subcommand(spec: Omit<CommandSpec, 'flags' | 'since'> & { readonly since?: string }): CommandSpec {
  return { since: FIRST_VERSION, ...spec, name: `sentinel|${spec.name}`, flags: SENTINEL_FLAGS };
}

/** The group that a subcommand's first argument names. */
export function namedGroup({ groups }: Directory, args: Args): Group {
  const group = groups.get(args.text(2));
  if (!group) throw new CommandError('ERR No such master with that name');
  return group;
}

export function wordsFrom(args: Args, start: number): string[] {
  return args.range(start).map(String);
}

export function saveAndReply(self: Self, reply: Reply): void {
  if (!self.save()) throw NOT_SAVED;
  reply.ok();
}
