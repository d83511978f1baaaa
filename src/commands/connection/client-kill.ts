import type { Client } from '../../engine/clients/client.ts';
import { type ClientList, secondsBetween } from '../../engine/clients/client-list.ts';
import type { Connections } from '../../engine/clients/connections.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { CLIENT_ADMIN_FLAGS } from './client-options.ts';
import { typeFilter } from './client-type.ts';

type Filter = (client: Client) => boolean;

const BAD_ID = new CommandError('ERR client-id should be greater than 0');
const BAD_AGE = new CommandError('ERR maxage is not an integer or out of range');

function addressFilter(side: 'remoteAddress' | 'localAddress', address: string): Filter {
  return ({ connection }) => connection?.transport[side] === address;
}

/** The filter whose name is at `index`, followed by its value. */
function parseFilter({ args, client: caller, time }: Call, index: number, clientList: ClientList): Filter {
  if (index + 1 === args.count) throw SYNTAX_ERROR;
  const value = args.text(index + 1);
  switch (args.keyword(index)) {
    case 'id': {
      const id = args.integerIn(index + 1, 1, INT64_MAX, BAD_ID);
      return (client) => client.id === id;
    }
    case 'maxage': {
      const seconds = args.integer(index + 1, BAD_AGE);
      if (seconds <= 0) throw new CommandError('ERR maxage should be greater than 0');
      return (client) => secondsBetween(client.createdAtMs, time.nowMs) >= seconds;
    }
    case 'type':
      return typeFilter(args, index + 1);
    case 'addr':
      return addressFilter('remoteAddress', value);
    case 'laddr':
      return addressFilter('localAddress', value);
    case 'user':
      if (!clientList.hasUser(value)) throw new CommandError(`ERR No such user '${value}'`);
      return (client) => clientList.fieldsOf(client).user === value;
    case 'skipme':
      if (args.is(index + 1, 'no')) return () => true;
      if (args.is(index + 1, 'yes')) return (client) => client !== caller;
  }
  throw SYNTAX_ERROR;
}

function parseFilters(call: Call, clientList: ClientList): Filter[] {
  const { args } = call;
  // Of a filter that is given twice, the last counts.
  const filters = new Map<string, Filter>([['skipme', (client) => client !== call.client]]);
  for (let i = 2; i < args.count; i += 2) filters.set(args.keyword(i), parseFilter(call, i, clientList));
  return [...filters.values()];
}

export function clientKillCommand(connections: Connections, clientList: ClientList): CommandSpec {
  return command({
    name: 'client|kill',
    summary: 'Close the connection from an address, or all that pass the filters.',
    syntax:
      '[ip:port] [ID client-id] [TYPE <NORMAL | MASTER | SLAVE | REPLICA | PUBSUB>] [USER username] [ADDR ip:port] [LADDR ip:port] [SKIPME <YES | NO>] [MAXAGE seconds]',
    since: '2.4.0',
    arity: -3,
    flags: CLIENT_ADMIN_FLAGS,
    run(call) {
      const { args, reply } = call;
      const isByAddress = args.count === 3;
      const filters = isByAddress ? [addressFilter('remoteAddress', args.text(2))] : parseFilters(call, clientList);
      const victims = [...connections.byId.values()].filter(({ client }) => filters.every((passes) => passes(client)));
      if (!isByAddress) reply.integer(victims.length);
      else if (victims.length > 0) reply.ok();
      else throw new CommandError('ERR No such client');
      for (const connection of victims) {
        if (connection.client === call.client) connection.end();
        else connection.close();
      }
    },
  });
}
