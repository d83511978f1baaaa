import { command } from '../../engine/dispatch/command.ts';
import type { Feature } from '../../engine/engine.ts';

export const time: Feature = {
  install({ commands }) {
    commands.add('server', [
      command({
        name: 'time',
        summary: "Get the server's time, as Unix seconds and microseconds.",
        since: '2.6.0',
        arity: 1,
        flags: ['loading', 'stale', 'fast'],
        tips: ['nondeterministic_output'],
        run({ reply, time: { nowUs } }) {
          reply.array(2);
          reply.bulkInteger(Math.floor(nowUs / 1e6));
          reply.bulkInteger(Math.floor(nowUs % 1e6));
        },
      }),
    ]);
  },
};
