import type { Client } from '../../engine/clients/client.ts';
import { secondsBetween } from '../../engine/clients/client-list.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { INT64_MAX, parseInt64 } from '../../protocol/integer.ts';
import { hostOf } from '../../protocol/ip-address.ts';

type Filter = (connection: Connection) => boolean;

export type FilterParts = Pick<Engine, 'clientList' | 'connections' | 'keyspace'>;

export const FILTER_SYNTAX = [
  '[ID client-id [client-id ...]] [TYPE <NORMAL | MASTER | PRIMARY | SLAVE | REPLICA | PUBSUB>] [USER username]',
  '[ADDR ip:port] [LADDR ip:port] [SKIPME <YES | NO>] [MAXAGE seconds] [IDLE seconds] [NAME name] [FLAGS flags]',
  '[LIB-NAME name] [LIB-VER version] [DB db] [CAPA capabilities] [IP ip]',
].join(' ');

const BAD_ID = new CommandError('ERR client-id should be greater than 0');
const ID_HEAP_BYTES = 32;
const TYPES = new Map([
  ...['normal', 'master', 'replica', 'pubsub'].map((type) => [type, type] as const),
  ['primary', 'master'],
  ['slave', 'replica'],
]);
/** All that CLIENT LIST can show, in Redis or in Valkey. */
const KNOWN_FLAGS = /^[OSMPxbtRBdcuAUreTIiEN]*$/;
/** Each of the others also has a form with NOT- before it. */
const WITHOUT_NEGATION = ['skipme', 'maxage', 'idle'];

/**
 * The connections that pass all filters of a CLIENT LIST or CLIENT KILL. Redis has some of them for KILL alone, and
 * Valkey all for both.
 */
export function filteredConnections(call: Call, parts: FilterParts, skipsCaller: boolean): Connection[] {
  const { args } = call;
  // Of a filter that is given twice, the last counts.
  const filters = new Map<string, Filter>([['skipme', callerFilter(call, skipsCaller)]]);
  for (let i = 2; i < args.count; ) {
    const word = args.keyword(i++);
    const name = word.replace(/^not-/, '');
    if (i === args.count || (name !== word && WITHOUT_NEGATION.includes(name))) throw SYNTAX_ERROR;
    const end = name === 'id' ? endOfIds(args, i) : i + 1;
    const passes = name === 'id' ? idFilter(call, i, end) : parseFilter(call, name, i, parts);
    filters.set(word, name === word ? passes : (connection) => !passes(connection));
    i = end;
  }
  const all = [...filters.values()];
  return [...parts.connections.byId.values()].filter((connection) => all.every((passes) => passes(connection)));
}

function callerFilter(call: Call, skipsCaller: boolean): Filter {
  return ({ client }) => !skipsCaller || client !== call.client;
}

/** The IDs run on for as long as the arguments are integers. */
export function endOfIds(args: Args, first: number): number {
  let end = first + 1;
  while (end < args.count && parseInt64(args.at(end)) !== undefined) end++;
  return end;
}

function idFilter({ args, heap }: Call, first: number, end: number): Filter {
  heap.borrow((end - first) * ID_HEAP_BYTES);
  const ids = new Set<number>();
  for (let i = first; i < end; i++) ids.add(args.integerIn(i, 1, INT64_MAX, BAD_ID));
  return ({ client }) => ids.has(client.id);
}

function parseFilter(call: Call, name: string, index: number, { clientList, keyspace }: FilterParts): Filter {
  const { args, time } = call;
  const value = args.text(index);
  switch (name) {
    case 'type': {
      const type = TYPES.get(args.keyword(index));
      if (!type) throw new CommandError(`ERR Unknown client type '${value}'`);
      return ({ client }) => typeOf(client) === type;
    }
    case 'addr':
      return ({ transport }) => transport.remoteAddress === value;
    case 'laddr':
      return ({ transport }) => transport.localAddress === value;
    case 'ip':
      return ({ transport }) => transport.kind !== 'unix' && hostOf(transport.remoteAddress) === value;
    case 'user':
      if (!clientList.hasUser(value)) throw new CommandError(`ERR No such user '${value}'`);
      return ({ client }) => clientList.fieldsOf(client).user === value;
    case 'name':
    case 'lib-name':
    case 'lib-ver':
      return ({ client }) => value !== '' && client.labels.get(name) === value;
    case 'maxage':
    case 'idle': {
      const seconds = args.integer(index, new CommandError(`ERR ${name} is not an integer or out of range`));
      if (seconds <= 0) throw new CommandError(`ERR ${name} should be greater than 0`);
      return ({ client, lastActiveMs }) =>
        secondsBetween(name === 'idle' ? lastActiveMs : client.createdAtMs, time.nowMs) >= seconds;
    }
    case 'db': {
      const db = keyspace.databases[args.integer(index, new CommandError('ERR DB is not an integer or out of range'))];
      if (!db) throw new CommandError(`ERR DB number should be between 0 and ${keyspace.databases.length - 1}`);
      return ({ client }) => client.db === db;
    }
    case 'flags': {
      if (!KNOWN_FLAGS.test(value)) throw new CommandError(`ERR Unknown flags found in the provided filter: ${value}`);
      const flags = [...new Set(value)];
      return ({ client }) => flags.every((flag) => clientList.flagsOf(client).includes(flag));
    }
    case 'capa':
      if (/[^r]/.test(value)) throw new CommandError(`ERR Unknown capa found in the provided filter: ${value}`);
      return ({ client }) => value === '' || client.redirects !== 'none';
    case 'skipme':
      if (args.is(index, 'yes') || args.is(index, 'no')) return callerFilter(call, args.is(index, 'yes'));
  }
  throw SYNTAX_ERROR;
}

function typeOf({ kind, subscriptionCount }: Client): string {
  return kind === 'normal' && subscriptionCount > 0 ? 'pubsub' : kind;
}
