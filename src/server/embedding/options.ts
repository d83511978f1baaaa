import { mkdirSync } from 'node:fs';
import type { Config } from '../../engine/config/config.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { splitWords } from '../../protocol/words.ts';
import { ConfigLoader } from '../config-loader.ts';
import type { ServerOptions } from './api.ts';

const CLOCKS = [undefined, 'real', 'frozen', 'fake-timers'];
const LISTENING_SETTINGS = ['port', 'tls-port', 'unixsocket', 'metrics-port', 'cluster-enabled'];

/** Plain JavaScript has no compiler to catch a misspelt option. */
export function checkOptions(options: ServerOptions): void {
  const { clock, config, listen, port, seed } = options;
  requireKnownOptions(options, ['port', 'listen', 'dir', 'config', 'log', 'clock', 'seed']);
  if (!CLOCKS.includes(clock)) throw new TypeError(`clock must be 'real', 'frozen' or 'fake-timers': got ${clock}`);
  if (seed !== undefined && !Number.isSafeInteger(seed)) throw new TypeError(`seed must be an integer: got ${seed}`);
  if (listen !== undefined && typeof listen !== 'boolean') throw new TypeError('listen must be true or false');
  const conflict = listen === false && (port ? 'port' : LISTENING_SETTINGS.find((name) => config?.[name]));
  if (conflict) throw new TypeError(`'${conflict}' needs a socket, but listen is false`);
}

export function requireKnownOptions<Options extends object>(options: Options, names: readonly (keyof Options)[]): void {
  const unknown = Object.keys(options).find((name) => !names.includes(name as keyof Options));
  if (unknown !== undefined)
    throw new TypeError(`Unknown option '${unknown}'. There are ${names.join(', ')}; Redis's directives go in config`);
}

export function configure(config: Config, { port, dir, config: directives }: ServerOptions): void {
  const loader = new ConfigLoader(config);
  if (dir !== undefined) mkdirSync(dir, { recursive: true });
  for (const group of [{ port: 0, bind: '127.0.0.1', dir }, directives, { port }]) {
    for (const words of directivesOf(config, group)) {
      try {
        loader.load(words);
      } catch (error) {
        throw error instanceof ConfigError ? new Error(`Invalid setting '${words[0]}': ${error.message}`) : error;
      }
    }
  }
}

/** Each as the words of a line of redis.conf. */
export function directivesOf(config: Config, directives: ServerOptions['config'] = {}): string[][] {
  return Object.entries(directives).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => {
      const text = Buffer.from(typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value)).toString('latin1');
      const words = name !== 'include' && config.directives.has(name) ? splitWords(text) : [text];
      if (!words) throw new Error(`Invalid setting '${name}': Unbalanced quotes in configuration line`);
      return [name, ...words];
    }),
  );
}
