import type { Step } from '../../engine/background.ts';
import type { Wait } from '../../engine/blocking/blocking.ts';
import type { Client } from '../../engine/clients/client.ts';
import { setting } from '../../engine/config/setting.ts';
import { yesNo } from '../../engine/config/setting-types.ts';
import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Database } from '../../keyspace/database.ts';
import type { Reclaimer } from '../../keyspace/reclaimer.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { databaseIndexAt, databaseNumbered, refuseInCluster } from './database-argument.ts';

export const lazyUserFlush = setting({
  name: 'lazyfree-lazy-user-flush',
  summary: 'Whether FLUSHDB and FLUSHALL without an option answer before the memory is freed.',
  type: yesNo,
  default: false,
});

type DatabaseParts = Pick<Engine, 'background' | 'config' | 'keyspace' | 'lifecycle'>;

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

/** Blocks a client, and returns the job that answers it once all that is deleted by now has been freed. */
function replyOnceFreed(client: Client, reclaimer: Reclaimer): Step {
  const { blocking } = client.call;
  const wait: Wait = { timeoutMs: 0 };
  const freedByThen = reclaimer.freedObjects + reclaimer.pendingObjects;
  blocking.suspend(client, wait);
  return () => {
    if (client.wait !== wait) return false;
    if (reclaimer.isBusy && reclaimer.freedObjects <= freedByThen) return true;
    // Given only now, so that CLIENT UNBLOCK cannot end the wait early.
    wait.onTimeout = (reply) => reply.ok();
    blocking.abandon(client);
    return false;
  };
}

/** The commands that treat whole databases. */
export function databaseCommands({ background, config, keyspace, lifecycle }: DatabaseParts): CommandSpec[] {
  const flush = ({ args, client, effects, reply }: Call, databases: readonly Database[]): void => {
    if (args.count > 2 || (args.count === 2 && !args.is(1, 'sync') && !args.is(1, 'async'))) throw SYNTAX_ERROR;
    const isAsync = args.count === 2 ? args.is(1, 'async') : config.of(lazyUserFlush).value;
    keyspace.flush(databases, isAsync || client.canBlock);
    // Even when there was nothing here, a writable replica may have keys of its own.
    effects.verbatim(args);
    const { reclaimer } = keyspace.gate;
    if (isAsync || !client.canBlock || !reclaimer.isBusy) reply.ok();
    else background.add(replyOnceFreed(client, reclaimer));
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
    run({ args, db, reply }) {
      refuseInCluster(db, 'SWAPDB');
      const first = databaseIndexAt(args, 1, new CommandError('ERR invalid first DB index'));
      const second = databaseIndexAt(args, 2, new CommandError('ERR invalid second DB index'));
      keyspace.swap(databaseNumbered(keyspace.databases, first), databaseNumbered(keyspace.databases, second));
      reply.ok();
    },
  });

  return [dbsize, flushdb, flushall, swapdb];
}
