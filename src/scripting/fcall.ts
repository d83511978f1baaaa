import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import { runningCommand } from './eval.ts';
import type { Libraries } from './libraries.ts';
import type { LibraryFunction } from './library-loader.ts';
import type { Runner } from './runner.ts';
import { readKeyCount } from './script-arguments.ts';

const NOT_FOUND = new CommandError('ERR Function not found');
const BAD_KEY_COUNT = new CommandError('ERR Bad number of keys provided');

export function fcallCommand(runner: Runner, libraries: Libraries, isReadOnly: boolean): CommandSpec {
  const find = (args: Args): LibraryFunction | undefined => libraries.functions.get(args.keyword(1));
  return command({
    ...runningCommand('fcall', isReadOnly, (args) => find(args)?.flags),
    summary: `Call a function of a library${isReadOnly ? ', if it only reads' : ''}.`,
    syntax: 'function numkeys [key [key ...]] [arg [arg ...]]',
    since: '7.0.0',
    run(call) {
      const called = find(call.args);
      if (!called) throw NOT_FOUND;
      return runner.run(call, called, isReadOnly, readKeyCount(call.args, BAD_KEY_COUNT));
    },
  });
}
