import { directive } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { moduleRows } from '../module-rows.ts';
import { writeTree } from '../reply-tree.ts';

const NO_MODULES = 'respite cannot load native modules';
const NOT_LOADED = `ERR Error loading the extension. ${NO_MODULES}.`;

const loadmodule = directive({ name: 'loadmodule', syntax: 'path [arg ...]', summary: `Refused: ${NO_MODULES}.` });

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
  install({ commands, config, modules }) {
    config.linesOf(loadmodule).forEach(() => {
      throw new ConfigError(NO_MODULES);
    });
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
