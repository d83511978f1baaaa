import type { Hold } from '../../engine/command.ts';
import type { DebugSpec } from '../../engine/debug-table.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Timer } from '../../engine/host.ts';

const MAX_TIMER_MS = 60_000;

function* sleep(timer: Timer, durationMs: number): Hold {
  const endsAtMs = timer.nowMs() + durationMs;
  for (let leftMs = durationMs; leftMs > 0; leftMs = endsAtMs - timer.nowMs()) {
    yield new Promise<void>((resolve) => timer.after(Math.min(leftMs, MAX_TIMER_MS), resolve));
  }
}

const error: DebugSpec = {
  name: 'error',
  summary: 'Reply with this error.',
  syntax: 'message',
  arity: 3,
  run: ({ args, reply }) => reply.error(args.text(2)),
};

/** The DEBUG subcommands that concern the server as a whole. */
export const serverDebugging: Feature = {
  install({ background, debug, log, timer }) {
    debug.add(
      error,
      {
        name: 'sleep',
        summary: 'Keep every client waiting for some seconds, which may have a fraction.',
        syntax: 'seconds',
        arity: 3,
        *run({ args, reply }) {
          yield* sleep(timer, Number.parseFloat(args.text(2)) * 1000);
          reply.ok();
        },
      },
      {
        name: 'log',
        summary: "Write a message to the server's log.",
        syntax: 'message',
        arity: 3,
        run({ args, reply }) {
          log('warning', `DEBUG LOG: ${args.text(2).replace(/[\r\n]/g, ' ')}`);
          reply.ok();
        },
      },
      {
        name: 'pause-cron',
        summary: "Stop or restart the server's regular work between commands.",
        syntax: '<0 | 1>',
        arity: 3,
        run({ args, reply }) {
          background.isTickPaused = args.integer(2) !== 0;
          reply.ok();
        },
      },
    );
  },
};
