import type { Client } from '../engine/clients/client.ts';
import type { DebugSpec } from '../engine/dispatch/debug-table.ts';
import { CommandError } from '../protocol/command-error.ts';
import { type AofLoaderParts, loadAof } from './aof/aof-loader.ts';
import { orError, required } from './commands.ts';
import { nextTurn } from './pacing.ts';
import { loadDump } from './start-up.ts';
import type { Storage } from './storage.ts';

const RELOAD_OPTIONS = ['merge', 'noflush', 'nosave'];
const ALREADY_LOADING = new CommandError('ERR Data is being loaded already');

/** `parts` is there exactly if `storage` is. */
export function debugCommands(storage: Storage | undefined, parts: AofLoaderParts | undefined): DebugSpec[] {
  const idleLoader = (): AofLoaderParts => {
    required(storage);
    if (!parts || parts.loading.isActive) throw ALREADY_LOADING;
    return parts;
  };

  const reload: DebugSpec = {
    name: 'reload',
    summary: 'Save the dump, flush the data and load the dump. With MERGE, its keys replace those that are there.',
    syntax: '[MERGE] [NOFLUSH] [NOSAVE]',
    arity: -2,
    *run({ args, reply }) {
      const options = args.range(2).map((word) => `${word}`.toLowerCase());
      if (!options.every((option) => RELOAD_OPTIONS.includes(option)))
        throw new CommandError('ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');
      const loader = idleLoader();
      const { saver } = required(storage);
      if (!options.includes('nosave')) yield* orError(saver.saveNow());
      const isSaved = saver.changesSinceSave === 0;
      loader.loading.begin();
      try {
        if (!options.includes('noflush')) loader.loading.flush();
        const done = loadDump(required(storage), loader, { replaces: options.includes('merge') });
        yield* orError(done, 'Error trying to load the RDB dump: ');
      } finally {
        loader.loading.end();
      }
      if (isSaved) saver.forgetChanges();
      loader.log('notice', 'DB reloaded by DEBUG RELOAD');
      reply.ok();
    },
  };

  const loadaof: DebugSpec = {
    name: 'loadaof',
    summary: 'Flush the data and load the append only file.',
    arity: 2,
    run({ client, blocking }) {
      const loader = idleLoader();
      // The replay passes the dispatcher, so this command must have ended by then.
      if (!client.canBlock) throw new CommandError('ERR DEBUG LOADAOF is not allowed inside a transaction');
      blocking.suspend(client, { timeoutMs: 0 });
      loader.loading.begin();
      void reloadAof(required(storage), loader, client);
    },
  };

  const flushSleep: DebugSpec = {
    name: 'aof-flush-sleep',
    summary: 'Sleep before each write to the append only file.',
    syntax: 'microseconds',
    arity: 3,
    run({ args, reply }) {
      required(storage).aof.policy.sleepUs = args.integer(2);
      reply.ok();
    },
  };

  return [reload, loadaof, flushSleep];
}

async function reloadAof({ aof, saver }: Storage, parts: AofLoaderParts, client: Client): Promise<void> {
  const { blocking } = client.call;
  const { loading, log, timer } = parts;
  try {
    await nextTurn(timer);
    if (aof.appender?.flushAndSync() === false) throw new Error(aof.fault);
    if (aof.state !== 'on') aof.files.readManifest();
    loading.flush();
    await loadAof(parts, aof.files);
    saver.forgetChanges();
    log('notice', 'Append Only File loaded by DEBUG LOADAOF');
    if (!client.isMuted) client.reply.ok();
    client.countReply();
    blocking.release(client);
  } catch (error) {
    log('warning', (error as Error).message);
    blocking.abandon(client, 'ERR Error trying to load the AOF files, check server logs.');
  } finally {
    loading.end();
  }
}
