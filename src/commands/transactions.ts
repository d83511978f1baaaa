import type { Client } from '../engine/clients/client.ts';
import { command, type Hold } from '../engine/dispatch/command.ts';
import type { Executor } from '../engine/dispatch/executor.ts';
import type { Guards } from '../engine/dispatch/guards.ts';
import { keysFrom } from '../engine/dispatch/key-spec.ts';
import type { Feature } from '../engine/engine.ts';
import { requireRoomToFollow } from '../engine/key-map.ts';
import { Transaction } from '../engine/transactions/transaction.ts';
import { CommandError } from '../protocol/command-error.ts';

const FLAGS = ['noscript', 'loading', 'stale', 'fast', 'allow_busy'] as const;

function* runQueue(client: Client, queue: Transaction, guards: Guards, executor: Executor): Hold {
  const { reply } = client;
  reply.array(queue.length);
  try {
    for (const { command, args } of queue) {
      const refusal = guards.check(client, command, args, 'acl');
      if (typeof refusal === 'string') {
        reply.error(refusal);
        continue;
      }
      const hold = executor.execute(client, command, args);
      if (hold) yield* hold;
    }
  } finally {
    client.transaction = undefined;
  }
}

export const transactions: Feature = {
  install({ commands, executor, guards, watches }) {
    const multi = command({
      name: 'multi',
      summary: 'Start queueing commands for EXEC.',
      since: '1.2.0',
      arity: 1,
      flags: [...FLAGS, 'unqueued'],
      run({ client, reply }) {
        if (client.transaction) throw new CommandError('ERR MULTI calls can not be nested');
        client.transaction = new Transaction(commands);
        reply.ok();
      },
    });

    const exec = command({
      name: 'exec',
      summary: 'Run the queued commands as one step, unless a watched key has changed.',
      since: '1.2.0',
      arity: 1,
      flags: ['noscript', 'loading', 'stale', 'skip_slowlog', 'unqueued'],
      run({ client, reply }) {
        const { transaction } = client;
        if (!transaction) throw new CommandError('ERR EXEC without MULTI');
        const isBroken = watches.isBroken(client);
        watches.unwatchAll(client);
        if (!transaction.isAborted && !isBroken) return runQueue(client, transaction, guards, executor);
        client.transaction = undefined;
        if (transaction.isAborted)
          throw new CommandError('EXECABORT Transaction discarded because of previous errors.');
        return reply.nullArray();
      },
    });

    const discard = command({
      name: 'discard',
      summary: 'Drop the queued commands and stop watching keys.',
      since: '2.0.0',
      arity: 1,
      flags: [...FLAGS, 'unqueued'],
      run({ client, reply }) {
        if (!client.transaction) throw new CommandError('ERR DISCARD without MULTI');
        client.transaction = undefined;
        watches.unwatchAll(client);
        reply.ok();
      },
    });

    const watch = command({
      name: 'watch',
      summary: 'Make the next EXEC fail if any of these keys changes first.',
      syntax: 'key [key ...]',
      since: '2.2.0',
      arity: -2,
      flags: [...FLAGS, 'unqueued'],
      keys: keysFrom(1, 'RO'),
      run({ args, client, heap, reply }) {
        if (client.transaction) throw new CommandError('ERR WATCH inside MULTI is not allowed');
        requireRoomToFollow(heap, args);
        for (let i = 1; i < args.count; i++) watches.watch(client, args.at(i));
        reply.ok();
      },
    });

    const unwatch = command({
      name: 'unwatch',
      summary: 'Stop watching keys.',
      since: '2.2.0',
      arity: 1,
      flags: FLAGS,
      run({ client, reply }) {
        watches.unwatchAll(client);
        reply.ok();
      },
    });

    commands.add('transactions', [multi, exec, discard, watch, unwatch]);
  },
};
