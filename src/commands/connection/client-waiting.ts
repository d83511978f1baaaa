import type { Connections } from '../../engine/clients/connections.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Pauses } from '../../engine/dispatch/pauses.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import { timeoutFromMilliseconds } from '../blocking-timeout.ts';
import { CLIENT_ADMIN_FLAGS } from './client-options.ts';

/** The commands that make other clients wait, or let them go on. */
export function clientWaitingCommands(connections: Connections, pauses: Pauses): CommandSpec[] {
  const pause = command({
    name: 'client|pause',
    summary: "Make clients' writes, or all their commands, wait for some milliseconds.",
    syntax: 'timeout [WRITE | ALL]',
    since: '3.0.0',
    arity: -3,
    flags: CLIENT_ADMIN_FLAGS,
    run(call) {
      const { args, reply } = call;
      if (args.count > 4) throw subcommandSyntaxError('client', args.text(1));
      const scope = args.count === 4 ? args.keyword(3) : 'all';
      if (scope !== 'write' && scope !== 'all') throw new CommandError('ERR CLIENT PAUSE mode must be WRITE or ALL');
      pauses.start('command', scope, timeoutFromMilliseconds(call, 2));
      reply.ok();
    },
  });

  const unpause = command({
    name: 'client|unpause',
    summary: 'End a CLIENT PAUSE early.',
    since: '6.2.0',
    arity: 2,
    flags: CLIENT_ADMIN_FLAGS,
    run({ reply }) {
      pauses.end('command');
      reply.ok();
    },
  });

  const unblock = command({
    name: 'client|unblock',
    summary: "End another client's blocking command, as a timeout or with an error.",
    syntax: 'client-id [TIMEOUT | ERROR]',
    since: '5.0.0',
    arity: -3,
    flags: CLIENT_ADMIN_FLAGS,
    run({ args, blocking, reply }) {
      if (args.count > 4) throw subcommandSyntaxError('client', args.text(1));
      const fails = args.is(3, 'error');
      if (args.count === 4 && !fails && !args.is(3, 'timeout'))
        throw new CommandError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
      const target = connections.byId.get(args.integer(2))?.client;
      if (!target?.wait?.onTimeout) return reply.integer(0);
      blocking.abandon(target, fails ? 'UNBLOCKED client unblocked via CLIENT UNBLOCK' : undefined);
      reply.integer(1);
    },
  });

  return [pause, unpause, unblock];
}
