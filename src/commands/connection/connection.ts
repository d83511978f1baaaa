import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { CommandError, wrongArity } from '../../protocol/command-error.ts';
import { databaseAt, databaseIndexAt, refuseInCluster } from '../keys/database-argument.ts';

const ping = command({
  name: 'ping',
  summary: 'Check that the server answers.',
  syntax: '[message]',
  since: '1.0.0',
  arity: -1,
  flags: ['fast', 'sentinel'],
  tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
  run({ args, client, reply }) {
    if (args.count > 2) throw wrongArity('ping');
    if (client.subscriptionCount > 0 && reply.protocol === 2)
      reply.texts(['pong', args.count === 2 ? args.text(1) : '']);
    else if (args.count === 2) reply.bulk(args.at(1));
    else reply.status('PONG');
  },
});

const echo = command({
  name: 'echo',
  summary: 'Send a message back.',
  syntax: 'message',
  since: '1.0.0',
  arity: 2,
  flags: ['loading', 'stale', 'fast'],
  run: ({ args, reply }) => reply.bulk(args.at(1)),
});

const quit = command({
  name: 'quit',
  summary: 'Close the connection.',
  since: '1.0.0',
  arity: -1,
  flags: ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy', 'unqueued'],
  run({ client, reply }) {
    reply.ok();
    client.connection?.end();
  },
});

export const connectionCommands: Feature = {
  install({ commands, connections, keyspace }) {
    const { databases } = keyspace;

    const select = command({
      name: 'select',
      summary: 'Switch to another database.',
      syntax: 'index',
      since: '1.0.0',
      arity: 2,
      flags: ['loading', 'stale', 'fast'],
      run({ args, client, reply }) {
        if (databaseIndexAt(args, 1) !== 0) refuseInCluster(client.db, 'SELECT');
        client.db = databaseAt(databases, args, 1);
        reply.ok();
      },
    });

    const reset = command({
      name: 'reset',
      summary: 'Return the connection to the state that it started in.',
      since: '6.2.0',
      arity: 1,
      flags: ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy', 'unqueued'],
      run({ client, reply }) {
        if (client.kind !== 'normal') throw new CommandError('ERR can only reset normal client connections');
        connections.clientReset.emit(client);
        client.db = databases[0];
        client.labels.set('name', '');
        client.isMuted = false;
        client.repliesToSkip = 0;
        client.isNoTouch = false;
        client.isNoEvict = false;
        reply.protocol = 2;
        reply.status('RESET');
      },
    });

    commands.add('connection', [ping, echo, quit, select, reset]);
  },
};
