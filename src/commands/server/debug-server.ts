import type { Connections } from '../../engine/clients/connections.ts';
import type { Hold } from '../../engine/dispatch/command.ts';
import type { DebugSpec } from '../../engine/dispatch/debug-table.ts';
import type { Engine, Feature } from '../../engine/engine.ts';
import type { Timer } from '../../engine/host.ts';
import { hasTrueSizes } from '../../keyspace/size-check.ts';
import { subcommandSyntaxError } from '../../protocol/command-error.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Slice } from '../../protocol/slice.ts';
import { debugProtocol } from './debug-protocol.ts';

const GLOB_TRIALS = 100_000;
const GLOB_ALPHABET = 'ab*?[]^-\\';
const MAX_GLOB_CHARS = 32;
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

const stringMatchTest: DebugSpec = {
  name: 'stringmatch-test',
  summary: 'Try the glob matcher on random patterns.',
  arity: 2,
  run({ random, reply }) {
    const randomChar = (): string => GLOB_ALPHABET[random.below(GLOB_ALPHABET.length)];
    const randomText = (): Slice => Slice.of(Array.from({ length: random.below(MAX_GLOB_CHARS) }, randomChar).join(''));
    for (let trial = 0; trial < GLOB_TRIALS; trial++) matchesGlob(randomText(), randomText());
    reply.status('Apparently Redis did not crash: test passed');
  },
};

function replyBuffer(connections: Connections): DebugSpec {
  return {
    name: 'replybuffer',
    summary: "Set how long a reply buffer's peak is remembered, or whether idle buffers are given up at all.",
    syntax: '<PEAK-RESET-TIME <NEVER | RESET | milliseconds> | RESIZING <0 | 1>>',
    arity: 4,
    run({ args, reply }) {
      if (args.is(2, 'resizing')) connections.trimsReplyBuffers = args.integer(3) !== 0;
      else if (!args.is(2, 'peak-reset-time')) throw subcommandSyntaxError('debug', args.text(1));
      else if (args.is(3, 'never')) connections.replyPeakLifeMs = Number.POSITIVE_INFINITY;
      else connections.replyPeakLifeMs = args.is(3, 'reset') ? 0 : args.integer(3);
      reply.ok();
    },
  };
}

const replyCopyAvoidance: DebugSpec = {
  name: 'reply-copy-avoidance',
  summary: "Accepted for Redis's tests. A reply is always copied to its client's buffer, as with 0.",
  syntax: '<0 | 1>',
  arity: 3,
  run: ({ reply }) => reply.ok(),
};

/** One check serves both names, since the histograms and the slots' memory are kept together. */
function sizeAssertions({ dispatcher, keyspace }: Pick<Engine, 'dispatcher' | 'keyspace'>): DebugSpec[] {
  const check = (): void => {
    if (!hasTrueSizes(keyspace)) throw new Error('the key sizes differ from a count of all keys');
  };
  return ['keysizes-hist-assert', 'allocsize-slots-assert'].map((name) => ({
    name,
    summary: 'With 1, count all keys after every command, and stop the server if the kept sizes differ.',
    syntax: '<0 | 1>',
    arity: 3,
    run({ args, reply }) {
      dispatcher.settled.toggle(check, args.integer(2) !== 0);
      reply.ok();
    },
  }));
}

/** The DEBUG subcommands that concern the server as a whole. */
export const serverDebugging: Feature = {
  install({ background, connections, debug, dispatcher, keyspace, log, timer }) {
    debug.add(
      error,
      debugProtocol,
      stringMatchTest,
      replyCopyAvoidance,
      ...sizeAssertions({ dispatcher, keyspace }),
      replyBuffer(connections),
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
