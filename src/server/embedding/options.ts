import { mkdirSync } from 'node:fs';
import type { Config } from '../../engine/config/config.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { splitWords } from '../../protocol/words.ts';
import { ConfigLoader } from '../config-loader.ts';
import type { ConfigValue, ServerOptions } from './api.ts';

const NAMES: readonly string[] = [
  'port',
  'listen',
  'dir',
  'config',
  'log',
  'clock',
  'seed',
] satisfies (keyof ServerOptions)[];
const CLOCKS = [undefined, 'real', 'frozen', 'fake-timers'];
const LISTENING_SETTINGS = ['port', 'tls-port', 'unixsocket', 'metrics-port', 'cluster-enabled'];

/** Plain JavaScript has no compiler to catch a misspelt option. */
export function checkOptions(options: ServerOptions): void {
  const { clock, config, listen, port, seed } = options;
  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  if (unknown !== undefined)
    throw new TypeError(`Unknown option '${unknown}'. There are ${NAMES.join(', ')}; Redis's directives go in config`);
  if (!CLOCKS.includes(clock)) throw new TypeError(`clock must be 'real', 'frozen' or 'fake-timers': got ${clock}`);
  if (seed !== undefined && !Number.isSafeInteger(seed)) throw new TypeError(`seed must be an integer: got ${seed}`);
  if (listen !== undefined && typeof listen !== 'boolean') throw new TypeError('listen must be true or false');
  const conflict = listen === false && (port ? 'port' : LISTENING_SETTINGS.find((name) => config?.[name]));
  if (conflict) throw new TypeError(`'${conflict}' needs a socket, but listen is false`);
}

export function configure(config: Config, { port, dir, config: directives = {} }: ServerOptions): void {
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
