import { command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import type { Feature } from '../../engine/engine.ts';
import { SYNTAX_ERROR } from '../../protocol/command-error.ts';
import { writeTree } from '../reply-tree.ts';
import { installCompactor } from './memory-compaction.ts';
import { readMemoryFigures } from './memory-figures.ts';
import { describeArena, diagnoseMemory, memoryStats } from './memory-reports.ts';

const DEFAULT_SAMPLES = 5;
const REPORT = {
  since: '4.0.0',
  arity: 2,
  flags: [],
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
} as const;

const container = command({
  name: 'memory',
  summary: 'Inspect how memory is used.',
  since: '4.0.0',
  arity: -2,
  flags: [],
  isContainer: true,
});

const usage = command({
  name: 'memory|usage',
  summary: 'Estimate the bytes that a key takes, from some of its elements, or with SAMPLES 0 from all.',
  syntax: 'key [SAMPLES count]',
  since: '4.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: keyAt(2, 'RO'),
  run({ args, db, reply }) {
    let samples = DEFAULT_SAMPLES;
    for (let i = 3; i < args.count; i += 2) {
      if (!args.is(i, 'samples') || i + 1 === args.count) throw SYNTAX_ERROR;
      samples = args.integer(i + 1);
      if (samples < 0) throw SYNTAX_ERROR;
    }
    const value = db.peek(args.at(2));
    if (value) reply.integer(Math.round(db.usage.memoryBytes(value, samples)));
    else reply.null();
  },
});

export const memoryCommands: Feature = {
  install(engine) {
    const { commands, connections, keyspace, memory } = engine;
    const { arena } = keyspace.gate.store;
    const compactor = installCompactor(engine);
    commands.add('server', [
      container,
      usage,
      command({
        ...REPORT,
        name: 'memory|stats',
        summary: 'Break down the memory in use.',
        run: ({ reply }) => writeTree(reply, memoryStats(readMemoryFigures(memory, keyspace), keyspace, engine.info)),
      }),
      command({
        ...REPORT,
        name: 'memory|doctor',
        summary: 'Look for wasted memory, and explain it in words.',
        run: ({ reply }) => reply.verbatim(diagnoseMemory(readMemoryFigures(memory, keyspace), connections.byId.size)),
      }),
      command({
        ...REPORT,
        name: 'memory|malloc-stats',
        summary: "Get the allocator's own figures.",
        run: ({ reply }) => reply.verbatim(describeArena(arena)),
      }),
      command({
        ...REPORT,
        name: 'memory|purge',
        summary: 'Give empty pages back to the system now, and start to compact the rest.',
        tips: ['request_policy:all_shards', 'response_policy:all_succeeded'],
        run({ reply }) {
          arena.trim();
          compactor.start();
          reply.ok();
        },
      }),
    ]);
  },
};
