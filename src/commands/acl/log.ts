import type { DenialLog, LogEntry } from '../../engine/acl/denial-log.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { subcommandSyntaxError } from '../../protocol/command-error.ts';
import { double, type ReplyTree, writeTree } from '../reply-tree.ts';
import { ADMIN_FLAGS } from './flags.ts';

const DEFAULT_COUNT = 10;

function describeEntry(entry: LogEntry, nowMs: number): ReplyTree {
  return {
    count: entry.count,
    reason: entry.reason,
    context: entry.context,
    object: entry.object,
    username: entry.username,
    'age-seconds': double((nowMs - entry.updatedAtMs) / 1000),
    'client-info': entry.clientInfo,
    'entry-id': entry.id,
    'timestamp-created': entry.createdAtMs,
    'timestamp-last-updated': entry.updatedAtMs,
  };
}

export function logCommand(denials: DenialLog): CommandSpec {
  return command({
    name: 'acl|log',
    summary: 'Show or clear the latest refused commands and logins.',
    syntax: '[count | RESET]',
    since: '6.0.0',
    arity: -2,
    flags: ADMIN_FLAGS,
    run({ args, reply, time }) {
      if (args.count > 3) throw subcommandSyntaxError('acl', args.text(1));
      if (args.is(2, 'reset')) {
        denials.clear();
        return reply.ok();
      }
      const count = args.count === 3 ? args.integer(2) : DEFAULT_COUNT;
      const newest = count > 0 ? denials.entries.slice(-count).reverse() : [];
      reply.array(newest.length);
      for (const entry of newest) writeTree(reply, describeEntry(entry, time.nowMs));
    },
  });
}
