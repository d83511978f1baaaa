import { apiError } from '../api-error.ts';
import type { EmbeddedServer, ServerOptions } from '../embedding/api.ts';
import { resolveBackupPath } from '../embedding/backups.ts';
import { commandAccess } from '../embedding/command-access.ts';
import { listFiles } from '../embedding/file-list.ts';
import { unpackError } from '../thread/messages.ts';
import { ServerThread } from '../thread/server-thread.ts';

function refuse(name: string): never {
  throw apiError(
    'RESPITE_UNAVAILABLE',
    `${name} needs the server on the application's own thread: leave out the option thread`,
  );
}

/** What `createServer({ thread: true })` does. */
export async function startOnThread(options: ServerOptions): Promise<EmbeddedServer> {
  if ((options.clock ?? 'real') !== 'real') refuse(`clock: '${options.clock}'`);
  const thread = await ServerThread.start(options);
  const close = (): Promise<void> => thread.close();
  const refusing = (name: string) => (): never => refuse(name);
  const [clock, faults] = [refusing('clock'), refusing('faults')];
  return {
    get port() {
      return thread.whereabouts.port;
    },
    get url() {
      const { url } = thread.whereabouts;
      if (typeof url !== 'string') throw unpackError(url);
      return url;
    },
    get restUrl() {
      return thread.whereabouts.restUrl;
    },
    get restToken() {
      return thread.whereabouts.restToken;
    },
    closed: thread.closed,
    ...commandAccess(thread.openPipe),
    files: async () => (thread.whereabouts.dir === undefined ? [] : listFiles(thread.whereabouts.dir)),
    backup: async (path) => thread.invoke('backup', [resolveBackupPath(path)]),
    openUi: (uiOptions) => thread.invoke('openUi', [uiOptions]),
    reset: () => thread.invoke('reset', []),
    close,
    [Symbol.asyncDispose]: close,
    clock: { now: clock, advance: clock, set: clock, freeze: clock, unfreeze: clock },
    faults: { fail: faults, delay: faults, drop: faults, dropConnections: faults, clear: faults },
    record: refusing('record'),
    contents: refusing('contents'),
    checkpoint: async () => refuse('checkpoint'),
    restore: async () => refuse('restore'),
  };
}
