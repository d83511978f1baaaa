import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import { toByteString } from '../protocol/bytes.ts';
import { CommandError, SYNTAX_ERROR } from '../protocol/command-error.ts';
import type { Snapshots } from './snapshots.ts';
import type { Storage } from './storage.ts';

export const NO_DISK = 'this server keeps its data in memory only, since it was started without a dir';

const FLAGS = ['admin', 'noscript', 'no_async_loading'] as const;
const ALREADY_SAVING = new CommandError('ERR Background save already in progress');
const OTHER_SNAPSHOT = new CommandError(
  "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.",
);

export function required(storage: Storage | undefined): Storage {
  if (!storage) throw new CommandError(`ERR No files are used: ${NO_DISK}`);
  return storage;
}

/** Waits for work on the disk, and answers its failure with an error. */
export function* orError(work: Promise<unknown>, prefix = ''): Generator<Promise<unknown>, void, unknown> {
  try {
    yield work;
  } catch (error) {
    throw new CommandError(`ERR ${prefix}${toByteString((error as Error).message)}`);
  }
}

export function saveCommands(storage: Storage | undefined, snapshots: Snapshots, startMs: number): CommandSpec[] {
  const save = command({
    name: 'save',
    summary: 'Write the dump file while all clients wait.',
    since: '1.0.0',
    arity: 1,
    flags: [...FLAGS, 'no_multi'],
    *run({ reply }) {
      const { saver } = required(storage);
      if (saver.record.isRunning) throw ALREADY_SAVING;
      yield* orError(saver.saveNow());
      reply.ok();
    },
  });

  const bgsave = command({
    name: 'bgsave',
    summary: 'Write the dump file in the background.',
    syntax: '[SCHEDULE]',
    since: '1.0.0',
    arity: -1,
    flags: FLAGS,
    run({ args, client, reply }) {
      if (args.count > 2 || (args.count === 2 && !args.is(1, 'schedule'))) throw SYNTAX_ERROR;
      const { saver } = required(storage);
      if (saver.record.isRunning) throw ALREADY_SAVING;
      if (snapshots.isBusy && args.count === 1 && !client.transaction) throw OTHER_SNAPSHOT;
      reply.status(`Background saving ${snapshots.isBusy || client.transaction ? 'scheduled' : 'started'}`);
      saver.saveInBackground();
    },
  });

  const bgrewriteaof = command({
    name: 'bgrewriteaof',
    summary: 'Replace the append only file with a compact one, in the background.',
    since: '1.0.0',
    arity: 1,
    flags: FLAGS,
    *run({ client, reply }) {
      const { aof, rewriter } = required(storage);
      if (rewriter.record.isRunning)
        throw new CommandError('ERR Background append only file rewriting already in progress');
      if (aof.state === 'off') yield* orError(rewriter.claimFiles());
      const when = snapshots.isBusy || client.transaction ? 'scheduled' : 'started';
      reply.status(`Background append only file rewriting ${when}`);
      rewriter.request();
    },
  });

  const lastsave = command({
    name: 'lastsave',
    summary: 'The Unix time of the last successful save, or else of the start.',
    since: '1.0.0',
    arity: 1,
    flags: ['loading', 'stale', 'fast'],
    categories: ['admin', 'dangerous'],
    tips: ['nondeterministic_output'],
    run: ({ reply }) => reply.integer(Math.floor((storage?.saver.lastSaveMs ?? startMs) / 1000)),
  });

  return [save, bgsave, bgrewriteaof, lastsave];
}
