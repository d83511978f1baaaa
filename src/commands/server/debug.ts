import { command } from '../../engine/dispatch/command.ts';
import { replyWithHelp } from '../../engine/dispatch/command-table.ts';
import type { Feature } from '../../engine/engine.ts';
import { subcommandSyntaxError } from '../../protocol/command-error.ts';

export const debugCommands: Feature = {
  install({ commands, debug, deferred }) {
    debug.add({
      name: 'help',
      summary: 'List the subcommands.',
      arity: 2,
      run: ({ reply }) => replyWithHelp(reply, 'debug', [...debug.byName.values()]),
    });

    commands.add('server', [
      command({
        name: 'debug',
        summary: 'Inspect or disturb the server, for tests. Off unless enable-debug-command allows it.',
        syntax: 'subcommand [arg [arg ...]]',
        since: '1.0.0',
        arity: -2,
        flags: ['admin', 'noscript', 'loading', 'stale'],
        run(call) {
          const { args } = call;
          deferred.install();
          const spec = debug.byName.get(args.keyword(1));
          if (spec && (spec.arity < 0 ? args.count >= -spec.arity : args.count === spec.arity)) return spec.run(call);
          throw subcommandSyntaxError('debug', args.text(1));
        },
      }),
    ]);
  },
};
