import { hostFiles } from '#host/files';
import type { Config } from '../../engine/config/config.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { toByteString } from '../../protocol/bytes.ts';
import { splitWords } from '../../protocol/words.ts';
import { apiError, invalidArgument, withCode } from '../api-error.ts';
import { ConfigLoader } from '../config-loader.ts';
import type { ConfigValue, ServerOptions } from './api.ts';

const CLOCKS = [undefined, 'real', 'frozen', 'fake-timers'];
const LISTENING_SETTINGS = ['port', 'tls-port', 'unixsocket', 'metrics-port', 'rest-port', 'cluster-enabled'];

/** Plain JavaScript has no compiler to catch a misspelt option. */
export function checkOptions(options: ServerOptions): void {
  requireKnownOptions(options, ['port', 'listen', 'rest', 'dir', 'config', 'log', 'clock', 'seed', 'thread']);
  const { clock, config, dir, listen, log, port, rest, seed, thread } = options;
  if (!CLOCKS.includes(clock))
    throw invalidArgument(`clock must be 'real', 'frozen' or 'fake-timers': got ${String(clock)}`);
  if (seed !== undefined && !Number.isSafeInteger(seed))
    throw invalidArgument(`seed must be an integer: got ${String(seed)}`);
  if (listen !== undefined && typeof listen !== 'boolean') throw invalidArgument('listen must be true or false');
  if (rest !== undefined && typeof rest !== 'boolean') throw invalidArgument('rest must be true or false');
  if (thread !== undefined && typeof thread !== 'boolean') throw invalidArgument('thread must be true or false');
  if (dir !== undefined && (typeof dir !== 'string' || dir === '')) throw invalidArgument('dir must be a path');
  if (log !== undefined && typeof log !== 'function') throw invalidArgument('log must be a function');
  if (config !== undefined) requireObject('config', config);
  for (const [name, values] of Object.entries(config ?? {}))
    for (const value of [values ?? []].flat()) requirePlainValue(name, value);
  const wantsSocket = port ? 'port' : rest ? 'rest' : LISTENING_SETTINGS.find((name) => valueIn(config, name));
  const conflict = listen === false && wantsSocket;
  if (conflict) throw invalidArgument(`'${conflict}' needs a socket, but listen is false`);
}

export function requireKnownOptions<Options extends object>(options: Options, names: readonly (keyof Options)[]): void {
  requireObject('The options', options);
  const unknown = Object.keys(options).find((name) => !names.includes(name as keyof Options));
  if (unknown === undefined) return;
  const hint = names.includes('config' as keyof Options) ? "; Redis's directives go in config" : '';
  throw invalidArgument(`Unknown option '${unknown}'. There are ${names.join(', ')}${hint}`);
}

function requireObject(name: string, value: unknown): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw invalidArgument(`${name} must be an object of names and values`);
}

function requirePlainValue(name: string, value: unknown): void {
  if (typeof value === 'object' || typeof value === 'function')
    throw invalidArgument(`Invalid setting '${name}': it takes a string, a number or a boolean`);
}

/** A directive's name counts in any letter case. */
export function valueIn(directives: ServerOptions['config'] = {}, name: string): ConfigValue | undefined {
  return Object.entries(directives).findLast(([given]) => given.toLowerCase() === name)?.[1];
}

export function configure(config: Config, { port, dir, seed, config: directives }: ServerOptions): void {
  const loader = new ConfigLoader(config);
  if (dir !== undefined) hostFiles.makeDirectory(dir);
  // Eviction that stops when its time is up would depend on the machine's load.
  const tenacity = seed === undefined ? undefined : 100;
  for (const group of [
    { port: 0, bind: '127.0.0.1', dir, 'maxmemory-eviction-tenacity': tenacity },
    directives,
    { port },
  ]) {
    for (const words of directivesOf(config, group)) {
      try {
        loader.load(words);
      } catch (error) {
        throw error instanceof ConfigError
          ? apiError('RESPITE_INVALID_CONFIG', `Invalid setting '${words[0]}': ${error.message}`)
          : withCode('RESPITE_INVALID_CONFIG', error as Error);
      }
    }
  }
}

/** Each as the words of a line of redis.conf. */
export function directivesOf(config: Config, directives: ServerOptions['config'] = {}): string[][] {
  return Object.entries(directives).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => {
      requirePlainValue(name, value);
      const text = toByteString(typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value));
      const lowerName = name.toLowerCase();
      const words = lowerName !== 'include' && config.directives.has(lowerName) ? splitWords(text) : [text];
      if (!words)
        throw apiError('RESPITE_INVALID_CONFIG', `Invalid setting '${name}': Unbalanced quotes in configuration line`);
      return [name, ...words];
    }),
  );
}
