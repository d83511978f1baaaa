import { directive } from '../../engine/config/directive.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';
import { CommandError } from '../../protocol/command-error.ts';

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
  install({ commands, config }) {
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
        summary: 'List the loaded modules, of which there are none.',
        since: '4.0.0',
        arity: 2,
        flags: ['admin', 'noscript'],
        tips: ['nondeterministic_output_order'],
        run: ({ reply }) => reply.array(0),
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
