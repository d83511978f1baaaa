import { openUi } from '#host/ui';
import type { Config } from '../../engine/config/config.ts';
import { dir } from '../../engine/config/core-settings.ts';
import { urlAt } from '../../engine/config/own-url.ts';
import { port } from '../../engine/config/peer-settings.ts';
import { DiskError } from '../../persistence/disk.ts';
import { Persistence } from '../../persistence/feature.ts';
import { MovableClock } from '../../platform/movable-clock.ts';
import { toHex } from '../../protocol/bytes.ts';
import { Scripting } from '../../scripting/feature.ts';
import { Random } from '../../structures/random.ts';
import { apiError } from '../api-error.ts';
import { bind } from '../network-settings.ts';
import { restBind, restPort, restToken } from '../rest/settings.ts';
import { Server, type ServerParts } from '../server.ts';
import type { EmbeddedServer, ServerOptions } from './api.ts';
import { Backups } from './backups.ts';
import { Checkpoints } from './checkpoints.ts';
import { commandAccess } from './command-access.ts';
import { contentsOf } from './contents.ts';
import { FaultInjector } from './faults.ts';
import { listFiles } from './file-list.ts';
import { type OpenPipe, pipesTo } from './pipe.ts';
import { record } from './recording.ts';
import { controlClock, followFakeTimers } from './time-travel.ts';

export interface Embedding {
  readonly server: Server;
  readonly openPipe: OpenPipe;
  /** What the application gets. */
  readonly handle: EmbeddedServer;
}

type EmbeddingParts = Pick<ServerParts, 'config' | 'features' | 'host' | 'isSentinel'> & { readonly hasFiles: boolean };

const REST_TOKEN_BYTES = 24;

/** Starts a server for an application, from features whose settings are loaded. */
export async function embed(parts: EmbeddingParts, options: ServerOptions): Promise<Embedding> {
  const clock = new MovableClock(options.clock === 'fake-timers');
  if (options.clock === 'frozen') clock.moveTo(clock.nowMs(), true);
  const seed = options.seed === undefined ? undefined : seedWords(options.seed);
  if (options.rest || parts.config.of(restPort).value !== 0)
    parts.config.of(restToken).value ||= toHex(parts.host.randomBytes(REST_TOKEN_BYTES));
  const server = new Server({
    ...parts,
    clock,
    seed,
    logSink: options.log,
    listens: options.listen === false ? 'nowhere' : 'on-free-port',
    picksRestPort: options.rest,
  });
  if (options.clock === 'fake-timers') followFakeTimers(clock, server.engine, server.loop);
  await server.start();
  const openPipe = pipesTo(server);
  return { server, openPipe, handle: createHandle(server, openPipe, clock, parts) };
}

function seedWords(seed: number): number[] {
  const random = new Random(seed | 0, Math.floor(seed / 2 ** 32));
  return Array.from({ length: 5 }, () => random.int32());
}

function createHandle(
  server: Server,
  openPipe: OpenPipe,
  clock: MovableClock,
  { features, hasFiles }: EmbeddingParts,
): EmbeddedServer {
  const { engine, loop } = server;
  const faults = new FaultInjector(engine);
  const checkpoints = new Checkpoints(server, clock, features.find((each) => each instanceof Scripting)?.libraries);
  const backups = new Backups(
    server,
    features.find((each) => each instanceof Persistence),
  );
  const close = (): Promise<void> => shutDown(server);
  return {
    get port() {
      return engine.config.of(port).value;
    },
    get url() {
      if (!server.host.hasSockets)
        throw apiError('RESPITE_UNAVAILABLE', 'A server in a browser has no URL: use call(), subscribe() or connect()');
      return urlOf(engine.config);
    },
    get restUrl() {
      const { value } = engine.config.of(restPort);
      return value === 0 ? undefined : urlAt('http', engine.config.of(restBind).value[0], value);
    },
    get restToken() {
      return engine.config.of(restToken).value || undefined;
    },
    clock: controlClock(clock, engine, loop),
    faults,
    closed: server.closed,
    ...commandAccess(openPipe),
    files: async () => (hasFiles ? listFiles(engine.config.of(dir).value) : []),
    record: () => record(engine.connections),
    contents: () => contentsOf(server),
    backup: (path) => backups.write(path),
    openUi: (options) => openUi(server, openPipe, options),
    checkpoint: () => checkpoints.take(),
    restore: (checkpoint) => checkpoints.restore(checkpoint).then(() => faults.clear()),
    reset: () => checkpoints.reset().then(() => faults.clear()),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function urlOf(config: Config): string {
  if (config.of(port).value === 0)
    throw apiError('RESPITE_UNAVAILABLE', 'The server listens on no port: use connect() or ioredisOptions');
  return urlAt('redis', config.of(bind).value[0], config.of(port).value);
}

async function shutDown(server: Server): Promise<void> {
  const { dispatcher, lifecycle } = server.engine;
  const refused = new Promise<'refused'>((resolve) => lifecycle.shutdownFailed.listen(() => resolve('refused')));
  // A command that holds the engine is waited for, unless it is a busy script: that may never end, and what it has
  // half done must not be saved.
  const begin = (): void => {
    if (dispatcher.isHeld && !dispatcher.busyError) return;
    dispatcher.reopened.unlisten(beginSoon);
    lifecycle.shutDown({ now: true, isPatient: !dispatcher.isHeld, save: dispatcher.isHeld ? false : undefined });
  };
  const beginSoon = (): void => server.loop.soon(begin);
  dispatcher.reopened.listen(beginSoon);
  beginSoon();
  const wasRunning = !server.loop.isClosed;
  const outcome = await Promise.race([server.closed, refused]);
  if (outcome instanceof DiskError && wasRunning)
    throw apiError('RESPITE_SAVE_FAILED', outcome.message, { cause: outcome });
  if (outcome !== 'refused') return;
  const error = apiError(
    'RESPITE_SAVE_FAILED',
    'The server closed without finishing its shutdown: its log has the cause',
  );
  await server.close(error);
  throw error;
}
