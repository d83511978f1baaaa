import type { Call } from '../../engine/call.ts';
import { type CommandSpec, command } from '../../engine/command.ts';
import type { Lifecycle } from '../../engine/lifecycle.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Keyspace } from '../../keyspace/keyspace.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { databaseIndexAt, databaseNumbered } from './database-argument.ts';

const dbsize = command({
  name: 'dbsize',
  summary: 'Count the keys of the selected database.',
  since: '1.0.0',
  arity: 1,
  flags: ['readonly', 'fast'],
  categories: ['keyspace'],
  tips: ['request_policy:all_shards', 'response_policy:agg_sum'],
  run: ({ db, reply }) => reply.integer(db.keys.size),
});

/** The commands that treat whole databases. */
export function databaseCommands(keyspace: Keyspace, lifecycle: Lifecycle): CommandSpec[] {
  const flush = ({ args, effects, reply }: Call, databases: readonly Database[]): void => {
    if (args.count > 2 || (args.count === 2 && !args.is(1, 'sync') && !args.is(1, 'async'))) throw SYNTAX_ERROR;
    keyspace.flush(databases);
    // Even when there was nothing here, a writable replica may have keys of its own.
    effects.verbatim(args);
    reply.ok();
  };

  const flushdb = command({
    name: 'flushdb',
    summary: 'Delete every key of the selected database.',
    syntax: '[ASYNC | SYNC]',
    since: '1.0.0',
    arity: -1,
    flags: ['write'],
    categories: ['keyspace', 'dangerous'],
    tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
    run: (call) => flush(call, [call.db]),
  });

  const flushall = command({
    ...flushdb,
    name: 'flushall',
    summary: 'Delete every key of every database.',
    run(call) {
      flush(call, keyspace.databases);
      return lifecycle.afterFlushAll();
    },
  });

  const swapdb = command({
    name: 'swapdb',
    summary: 'Exchange the contents of two databases.',
    syntax: 'index1 index2',
    since: '4.0.0',
    arity: 3,
    flags: ['write', 'fast'],
    categories: ['keyspace', 'dangerous'],
    run({ args, reply }) {
      const first = databaseIndexAt(args, 1, new CommandError('ERR invalid first DB index'));
      const second = databaseIndexAt(args, 2, new CommandError('ERR invalid second DB index'));
      keyspace.swap(databaseNumbered(keyspace.databases, first), databaseNumbered(keyspace.databases, second));
      reply.ok();
    },
  });

  return [dbsize, flushdb, flushall, swapdb];
}
