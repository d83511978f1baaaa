import { command } from '../../../engine/dispatch/command.ts';
import type { Feature } from '../../../engine/engine.ts';

export const infoCommand: Feature = {
  install({ commands, info }) {
    info.add('Modules', () => ({}));
    commands.add('server', [
      command({
        name: 'info',
        summary: "Report the server's state and statistics.",
        syntax: '[section [section ...]]',
        since: '1.0.0',
        arity: -1,
        flags: ['loading', 'stale', 'sentinel'],
        categories: ['dangerous'],
        tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
        run: ({ args, reply }) => reply.verbatim(info.render(args.range(1).map((name) => `${name}`.toLowerCase()))),
      }),
    ]);
  },
};
