import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { FILTER_SYNTAX, type FilterParts, filteredConnections } from './client-filters.ts';
import { CLIENT_ADMIN_FLAGS } from './client-options.ts';

export function clientKillCommand(parts: FilterParts): CommandSpec {
  return command({
    name: 'client|kill',
    summary: 'Close the connection from an address, or all that pass the filters of CLIENT LIST.',
    syntax: `[ip:port] ${FILTER_SYNTAX}`,
    since: '2.4.0',
    arity: -3,
    flags: CLIENT_ADMIN_FLAGS,
    run(call) {
      const { args, reply } = call;
      const address = args.count === 3 ? args.text(2) : undefined;
      const victims =
        address === undefined
          ? filteredConnections(call, parts, true)
          : [...parts.connections.byId.values()].filter(({ transport }) => transport.remoteAddress === address);
      if (address === undefined) reply.integer(victims.length);
      else if (victims.length > 0) reply.ok();
      else throw new CommandError('ERR No such client');
      for (const connection of victims) {
        if (connection.client === call.client) connection.end();
        else connection.close();
      }
    },
  });
}
