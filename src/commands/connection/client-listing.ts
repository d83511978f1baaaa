import type { ClientList } from '../../engine/clients/client-list.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Connections } from '../../engine/clients/connections.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { CLIENT_ADMIN_FLAGS, CLIENT_FLAGS } from './client-options.ts';
import { typeFilter } from './client-type.ts';

const LINE_HEAP_BYTES = 512;
const INVALID_ID = new CommandError('ERR Invalid client ID');

function chosenConnections({ byId }: Connections, args: Args): Connection[] {
  if (args.count === 2) return [...byId.values()];
  if (args.count === 4 && args.is(2, 'type')) {
    const hasType = typeFilter(args, 3);
    return [...byId.values()].filter(({ client }) => hasType(client));
  }
  if (args.count === 3 || !args.is(2, 'id')) throw SYNTAX_ERROR;
  return args.range(3).flatMap((_, offset) => byId.get(args.integer(3 + offset, INVALID_ID)) ?? []);
}

export function clientListingCommands(connections: Connections, clientList: ClientList): CommandSpec[] {
  const replyWithLines = ({ heap, reply, time }: Call, chosen: readonly Connection[]): void => {
    const lines = chosen.map((connection) => {
      heap.borrow(LINE_HEAP_BYTES + connection.client.labels.length);
      return `${clientList.describe(connection, time.nowMs)}\n`;
    });
    // The lines are joined, and then framed.
    heap.borrow(lines.reduce((bytes, line) => bytes + 2 * line.length, 0));
    reply.verbatim(lines.join(''));
  };

  const list = command({
    name: 'client|list',
    summary: 'Describe the connected clients.',
    syntax: '[TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID client-id [client-id ...]]',
    since: '2.4.0',
    arity: -2,
    flags: CLIENT_ADMIN_FLAGS,
    tips: ['nondeterministic_output'],
    run: (call) => replyWithLines(call, chosenConnections(connections, call.args)),
  });

  const info = command({
    name: 'client|info',
    summary: 'Describe this connection.',
    since: '6.2.0',
    arity: 2,
    flags: CLIENT_FLAGS,
    tips: ['nondeterministic_output'],
    run: (call) => replyWithLines(call, call.client.connection ? [call.client.connection] : []),
  });

  return [list, info];
}
