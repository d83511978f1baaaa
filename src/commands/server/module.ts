import { directive } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Engine, Feature } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { moduleRows } from '../module-rows.ts';
import { writeTree } from '../reply-tree.ts';

const NO_MODULES = 'respite cannot load native modules';
const NOT_LOADED = `ERR Error loading the extension. ${NO_MODULES}.`;

/** The files in which Redis and Valkey ship their own modules, and each one's name in MODULE LIST. */
const BUNDLED_MODULES = new Map([
  ['redisbloom.so', 'bf'],
  ['redisearch.so', 'search'],
  ['rejson.so', 'ReJSON'],
  ['redistimeseries.so', 'timeseries'],
  ['libvalkey_bloom.so', 'bf'],
  ['libsearch.so', 'search'],
  ['libjson.so', 'ReJSON'],
]);

const loadmodule = directive({
  name: 'loadmodule',
  syntax: 'path [arg ...]',
  summary: `Accepted for the modules that come with Redis and Valkey, which are built in. Otherwise refused: ${NO_MODULES}.`,
});

function checkModuleLines({ config, log, modules }: Engine): void {
  config.linesOf(loadmodule).forEach(([path = '', ...options]) => {
    const name = BUNDLED_MODULES.get(path.slice(path.lastIndexOf('/') + 1));
    if (!name) throw new ConfigError(NO_MODULES);
    if (!modules.some((module) => module.name === name))
      log('warning', `Module '${name}' is not loaded: ${NO_MODULES}`);
    else if (options.length > 0)
      log('warning', `Module '${name}' is built in, and its loadmodule arguments are ignored`);
    else log('notice', `Module '${name}' is built in`);
  });
}

function refused(spec: Pick<CommandSpec, 'name' | 'syntax' | 'since' | 'arity'>, error: string): CommandSpec {
  return command({
    ...spec,
    summary: `Always fails: ${NO_MODULES}.`,
    flags: ['admin', 'noscript', 'no_async_loading'],
    run() {
      throw new CommandError(error);
    },
  });
}

export const moduleCommands: Feature = {
  directives: [loadmodule],
  install(engine) {
    const { commands, info, modules } = engine;
    engine.assembled.listen(() => checkModuleLines(engine));
    info.add('Persistence', () => ({ module_fork_in_progress: 0, module_fork_last_cow_size: 0 }));
    const describe = ({ name, version }: Engine['modules'][number]): string =>
      `name=${name},ver=${version},api=1,filters=0,usedby=[],using=[],options=[]`;
    info.add('Modules', () => ({ ...(modules.length > 0 && { module: modules.map(describe) }) }));
    commands.add('server', [
      command({
        name: 'module',
        summary: 'Native modules.',
        since: '4.0.0',
        arity: -2,
        flags: [],
        isContainer: true,
        helpSince: '5.0.0',
      }),
      command({
        name: 'module|list',
        summary: 'List the built-in features that Redis has as modules.',
        since: '4.0.0',
        arity: 2,
        flags: ['admin', 'noscript'],
        tips: ['nondeterministic_output_order'],
        run: ({ reply }) => writeTree(reply, moduleRows(modules)),
      }),
      refused({ name: 'module|load', syntax: 'path [arg [arg ...]]', since: '4.0.0', arity: -3 }, NOT_LOADED),
      refused(
        {
          name: 'module|loadex',
          syntax: 'path [CONFIG name value [CONFIG name value ...]] [ARGS args [args ...]]',
          since: '7.0.0',
          arity: -3,
        },
        NOT_LOADED,
      ),
      refused(
        { name: 'module|unload', syntax: 'name', since: '4.0.0', arity: 3 },
        'ERR Error unloading module: no such module with that name',
      ),
    ]);
  },
};
