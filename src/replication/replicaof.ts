import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Engine } from '../engine/engine.ts';
import { CommandError } from '../protocol/command-error.ts';
import type { Failover } from './master/failover.ts';
import type { Role } from './role.ts';

const BAD_PORT = new CommandError('ERR Invalid master port');

export function replicaofCommands(
  { connections, log }: Pick<Engine, 'connections' | 'log'>,
  role: Role,
  failover: Failover,
): CommandSpec[] {
  const replicaof = command({
    name: 'replicaof',
    summary: 'Follow a master, or stop following and become one.',
    syntax: '<host port | NO ONE>',
    since: '5.0.0',
    arity: 3,
    flags: ['admin', 'noscript', 'stale', 'no_async_loading'],
    run({ args, client, db, reply }) {
      if (db.keys.slotting) throw new CommandError('ERR REPLICAOF not allowed in cluster mode.');
      if (failover.state !== 'no-failover') throw new CommandError('ERR REPLICAOF not allowed while failing over.');
      const origin = `user request from '${connections.describe(client)}'`;
      if (args.is(1, 'no') && args.is(2, 'one')) {
        if (role.master) {
          role.promote();
          log('notice', `MASTER MODE enabled (${origin})`);
        }
        return reply.ok();
      }
      if (client.kind === 'replica') throw new CommandError('ERR Command is not valid when client is a replica.');
      const [host, port] = [args.text(1), args.integerIn(2, 0, 65_535, BAD_PORT)];
      if (role.master?.host.toLowerCase() === host.toLowerCase() && role.master.port === port)
        return reply.status('OK Already connected to specified master');
      role.follow({ host, port });
      log('notice', `REPLICAOF ${host}:${port} enabled (${origin})`);
      reply.ok();
    },
  });
  return [replicaof, { ...replicaof, name: 'slaveof', summary: 'The old name of REPLICAOF.', since: '1.0.0' }];
}
