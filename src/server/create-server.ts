import { mkdirSync } from 'node:fs';
import type { Config } from '../engine/config/config.ts';
import { ConfigError } from '../engine/config/setting-types.ts';
import { port } from '../engine/peer-settings.ts';
import { SystemDisk } from '../platform/system-disk.ts';
import { systemServices } from '../platform/system-services.ts';
import type { CommandPart } from '../protocol/encode-command.ts';
import { splitWords } from '../protocol/words.ts';
import { createConfig } from './assemble.ts';
import { ConfigLoader } from './config-loader.ts';
import { createFeatures } from './features.ts';
import { InProcessClient } from './in-process-client.ts';
import { hostOf } from './network.ts';
import { bind } from './network-settings.ts';
import { type ReplyValue, toReplyValue } from './reply-value.ts';
import { Server } from './server.ts';

/** A directive's value. A boolean stands for yes or no, and a list repeats the directive. */
export type ConfigValue = string | number | bigint | boolean | readonly string[];

export interface ServerOptions {
  /** By default, or if 0, a free one. */
  readonly port?: number;
  /** Where the server keeps its data, durably. It is created if need be. Without it, no data touches the disk. */
  readonly dir?: string;
  /** Directives of redis.conf, such as `{ requirepass: 'secret', databases: 4 }`. */
  readonly config?: Readonly<Record<string, ConfigValue | undefined>>;
  /** Takes each line of the log. Without this or a `logfile`, nothing is logged. */
  readonly log?: (line: string) => void;
}

export interface EmbeddedServer extends AsyncDisposable {
  readonly port: number;
  /** For any client, as in `redis://127.0.0.1:6379`. */
  readonly url: string;
  /** Resolves once the server has closed for any reason, to the error that stopped it if one did. */
  readonly closed: Promise<Error | undefined>;
  /** Runs a command without a socket or a password. Strings are UTF-8, and an error reply rejects. */
  call(...command: CommandPart[]): Promise<ReplyValue>;
  /** Like `call`, but gives bulk strings as bytes. */
  callBuffer(...command: CommandPart[]): Promise<ReplyValue<Buffer>>;
  /** Shuts down and disconnects all clients. Rejects, closed all the same, if something could not be saved. */
  close(): Promise<void>;
}

/** Starts a server in this process: in memory, on a free loopback port, unless the options say otherwise. */
export async function createServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  const services = systemServices();
  const hasFiles = (options.dir ?? options.config?.dir) !== undefined;
  const features = createFeatures(services, hasFiles ? new SystemDisk() : undefined);
  const config = createConfig(features);
  configure(config, options);
  const server = new Server({ features, services, config, logSink: options.log, picksPort: true });
  await server.start();

  const client = new InProcessClient(server);
  const call = async <Bulk>(command: CommandPart[], decode: (bytes: Buffer) => Bulk): Promise<ReplyValue<Bulk>> => {
    const value = toReplyValue(await client.send(command), decode);
    if (value instanceof Error) throw value;
    return value;
  };
  const close = (): Promise<void> => shutDown(server);
  return {
    get port() {
      return config.of(port).value;
    },
    get url() {
      return urlOf(config);
    },
    closed: server.closed,
    call: (...command) => call(command, String),
    callBuffer: (...command) => call(command, (bytes) => bytes),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function configure(config: Config, { port, dir, config: directives = {} }: ServerOptions): void {
  const loader = new ConfigLoader(config);
  if (dir !== undefined) mkdirSync(dir, { recursive: true });
  const entries = [{ port: 0, bind: '127.0.0.1', dir }, directives, { port }].flatMap((group) =>
    Object.entries<ConfigValue | undefined>(group),
  );
  for (const [name, values] of entries) {
    for (const value of [values ?? []].flat()) {
      const text = Buffer.from(typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value)).toString('latin1');
      const isLine = name !== 'include' && config.directives.has(name);
      try {
        const words = isLine ? splitWords(text) : [text];
        if (!words) throw new ConfigError('Unbalanced quotes in configuration line');
        loader.load([name, ...words]);
      } catch (error) {
        throw error instanceof ConfigError ? new Error(`Invalid setting '${name}': ${error.message}`) : error;
      }
    }
  }
}

function urlOf(config: Config): string {
  const bound = hostOf(config.of(bind).value[0] ?? '*');
  const host = bound === '0.0.0.0' ? '127.0.0.1' : bound === '::' ? '::1' : bound;
  return `redis://${host.includes(':') ? `[${host}]` : host}:${config.of(port).value}`;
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
  if ((await Promise.race([server.closed, refused])) !== 'refused') return;
  const error = new Error('The server closed without finishing its shutdown: its log has the cause');
  await server.close(error);
  throw error;
}
