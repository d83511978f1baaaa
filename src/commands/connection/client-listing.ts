import type { Connection } from '../../engine/clients/connection.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { endOfIds, FILTER_SYNTAX, type FilterParts, filteredConnections } from './client-filters.ts';
import { CLIENT_ADMIN_FLAGS, CLIENT_FLAGS } from './client-options.ts';

const LINE_HEAP_BYTES = 512;
const INVALID_ID = new CommandError('ERR Invalid client ID');

function chosenConnections(call: Call, parts: FilterParts): Connection[] {
  const { args } = call;
  if (args.count <= 3 || !args.is(2, 'id')) return filteredConnections(call, parts, false);
  args.integer(3, INVALID_ID);
  const end = endOfIds(args, 3);
  // A last word has no value, so it is no filter of Valkey's, and Redis takes it for an ID.
  if (end === args.count - 1) throw INVALID_ID;
  if (end < args.count) return filteredConnections(call, parts, false);
  // Redis lists these in the order asked for, and passes over an ID that cannot exist.
  return args.range(3).flatMap((_, offset) => parts.connections.byId.get(args.integer(3 + offset)) ?? []);
}

export function clientListingCommands(parts: FilterParts): CommandSpec[] {
  const { clientList } = parts;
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
    summary: 'Describe the clients that pass the filters. NOT- before a filter, as in NOT-NAME, reverses it.',
    syntax: FILTER_SYNTAX,
    since: '2.4.0',
    arity: -2,
    flags: CLIENT_ADMIN_FLAGS,
    tips: ['nondeterministic_output'],
    run: (call) => replyWithLines(call, chosenConnections(call, parts)),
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
