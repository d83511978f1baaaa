import type { Client } from '../../engine/clients/client.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Identity } from '../../engine/identity.ts';
import { REDIS_VERSION } from '../../engine/version.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { clientLabel } from '../connection/client-options.ts';
import { moduleRows } from '../module-rows.ts';
import { writeTree } from '../reply-tree.ts';
import { type Authenticate, LOGIN_FLAGS } from './auth.ts';

const BAD_VERSION = new CommandError('ERR Protocol version is not an integer or out of range');
const NOT_LOGGED_IN = new CommandError(
  'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time',
);

interface HelloOptions {
  login?: [username: string, password: string];
  name?: string;
}

function parseOptions(args: Args): HelloOptions {
  const options: HelloOptions = {};
  for (let i = 2; i < args.count; i++) {
    if (args.is(i, 'auth') && i + 2 < args.count) options.login = [args.text(++i), args.text(++i)];
    else if (args.is(i, 'setname') && i + 1 < args.count) options.name = clientLabel(args, ++i);
    else throw new CommandError(`ERR Syntax error in HELLO option '${args.text(i)}'`);
  }
  return options;
}

function describeServer({ id, reply }: Client, identity: Identity, modules: Engine['modules']): void {
  const { mode } = identity;
  const role = identity.isReplica() ? 'replica' : 'master';
  writeTree(reply, {
    server: 'redis',
    version: REDIS_VERSION,
    proto: reply.protocol,
    id,
    mode,
    role: mode === 'sentinel' ? undefined : role,
    modules: moduleRows(modules),
  });
}

export function helloCommand(identity: Identity, modules: Engine['modules'], authenticate: Authenticate): CommandSpec {
  return command({
    name: 'hello',
    summary: 'Choose a protocol, log in and name the connection, and describe the server.',
    syntax: '[protover [AUTH username password] [SETNAME clientname]]',
    since: '6.0.0',
    arity: -1,
    flags: LOGIN_FLAGS,
    isSecret: (args, index) => [index - 1, index - 2].some((earlier) => earlier > 0 && args.is(earlier, 'auth')),
    run(call) {
      const { args, client, reply } = call;
      const protocol = args.count > 1 ? args.integer(1, BAD_VERSION) : reply.protocol;
      if (protocol !== 2 && protocol !== 3) throw new CommandError('NOPROTO unsupported protocol version');
      const { login, name } = parseOptions(args);
      if (login) authenticate(call, ...login);
      if (!client.isAuthenticated) throw NOT_LOGGED_IN;
      if (name !== undefined) client.labels.set('name', name);
      reply.protocol = protocol;
      describeServer(client, identity, modules);
    },
  });
}
