import type { DenialLog, LogEntry } from '../../engine/acl/denial-log.ts';
import { type CommandSpec, command } from '../../engine/command.ts';
import { subcommandSyntaxError } from '../../protocol/command-error.ts';
import type { Reply } from '../../protocol/reply.ts';
import { ADMIN_FLAGS } from './flags.ts';

const DEFAULT_COUNT = 10;

function replyWithEntry(reply: Reply, entry: LogEntry, nowMs: number): void {
  const { count, reason, context, object, username, clientInfo, id, createdAtMs, updatedAtMs } = entry;
  const fields = {
    ...{ count, reason, context, object, username, 'age-seconds': (nowMs - updatedAtMs) / 1000 },
    ...{ 'client-info': clientInfo, 'entry-id': id },
    ...{ 'timestamp-created': createdAtMs, 'timestamp-last-updated': updatedAtMs },
  };
  reply.map(Object.keys(fields).length);
  for (const [name, value] of Object.entries(fields)) {
    reply.text(name);
    if (typeof value === 'string') reply.text(value);
    else if (name === 'age-seconds') reply.double(value);
    else reply.integer(value);
  }
}

export function logCommand({ entries }: DenialLog): CommandSpec {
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
        entries.length = 0;
        return reply.ok();
      }
      const count = args.count === 3 ? args.integer(2) : DEFAULT_COUNT;
      const newest = count > 0 ? entries.slice(-count).reverse() : [];
      reply.array(newest.length);
      for (const entry of newest) replyWithEntry(reply, entry, time.nowMs);
    },
  });
}
