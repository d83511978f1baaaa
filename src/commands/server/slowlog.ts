import type { Client } from '../../engine/clients/client.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer } from '../../engine/config/setting-types.ts';
import { type Command, type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Executor } from '../../engine/dispatch/executor.ts';
import type { Feature } from '../../engine/engine.ts';
import type { Clock } from '../../engine/host.ts';
import type { HeapBudget } from '../../engine/memory/heap-budget.ts';
import { excerpt, LOG_HEAP_SHARE } from '../../engine/reporting/excerpt.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { type ReplyTree, writeTree } from '../reply-tree.ts';
import { shownArgument } from './shown-argument.ts';

const MAX_ARGUMENTS = 32;
const MAX_ARGUMENT_BYTES = 128;
const MAX_NAME_BYTES = 4096;
const ENTRY_HEAP_BYTES = 256;
const WORD_HEAP_BYTES = 48;
const DEFAULT_COUNT = 10;
const BAD_COUNT = new CommandError('ERR count should be greater than or equal to -1');
const FLAGS = ['admin', 'loading', 'stale'] as const;

const slowlogLogSlowerThan = setting({
  name: 'slowlog-log-slower-than',
  summary: 'SLOWLOG records commands that take at least this many microseconds. -1 records none.',
  type: integer(-1, INT64_MAX),
  default: 10_000,
});

const slowlogMaxLen = setting({
  name: 'slowlog-max-len',
  summary: 'How many commands SLOWLOG remembers.',
  type: integer(0, INT64_MAX),
  default: 128,
});

/** The start of a command: the log must stay small whatever clients send. */
function excerptOf(command: Command, args: Args): string[] {
  const count = args.count > MAX_ARGUMENTS ? MAX_ARGUMENTS - 1 : args.count;
  const words = Array.from({ length: count }, (_, index) =>
    excerpt(shownArgument(command, args, index), MAX_ARGUMENT_BYTES),
  );
  return count < args.count ? [...words, `... (${args.count - count} more arguments)`] : words;
}

type Entry = readonly [
  id: number,
  unixSeconds: number,
  durationUs: number,
  words: string[],
  address: string,
  name: string,
];

function heapBytesOf([, , , words, , name]: Entry): number {
  return words.reduce((bytes, word) => bytes + WORD_HEAP_BYTES + word.length, ENTRY_HEAP_BYTES + name.length);
}

class SlowLog {
  maxLength = 0;
  /** By ID. The IDs are consecutive, up to `#nextId`. */
  readonly entries = new Map<number, Entry>();
  readonly #clock: Clock;
  readonly #executor: Executor;
  readonly #heap: HeapBudget;
  #nextId = 0;
  #heapBytes = 0;

  constructor(clock: Clock, executor: Executor, heap: HeapBudget) {
    this.#heap = heap;
    this.#executor = executor;
    this.#clock = clock;
  }

  readonly consider = (client: Client, command: Command, args: Args, durationUs: number): void => {
    if (this.maxLength === 0 || command.has('skip_slowlog') || client.kind === 'loader') return;
    // What a script calls goes on the account of the client that ran it.
    this.#add(this.#executor.caller ?? client, excerptOf(command, args), durationUs);
  };

  newest(count: number): ReplyTree[] {
    const length = Math.min(count, this.entries.size);
    return Array.from({ length }, (_, age) => this.entries.get(this.#nextId - 1 - age) as ReplyTree);
  }

  clear(): void {
    this.entries.clear();
    this.#heapBytes = 0;
  }

  #add({ connection, name }: Client, words: string[], durationUs: number): void {
    const { entries } = this;
    const id = this.#nextId++;
    const unixSeconds = Math.floor(this.#clock.nowMs() / 1000);
    const address = connection?.transport.remoteAddress ?? '';
    const entry: Entry = [id, unixSeconds, durationUs, words, address, excerpt(name, MAX_NAME_BYTES)];
    entries.set(id, entry);
    this.#heapBytes += heapBytesOf(entry);
    while (entries.size > this.maxLength || this.#heapBytes > this.#heap.limitBytes * LOG_HEAP_SHARE) {
      const oldestId = this.#nextId - entries.size;
      this.#heapBytes -= heapBytesOf(entries.get(oldestId) as Entry);
      entries.delete(oldestId);
    }
  }
}

function slowlogCommands(log: SlowLog): CommandSpec[] {
  return [
    command({
      name: 'slowlog',
      summary: 'Inspect the log of slow commands.',
      since: '2.2.12',
      arity: -2,
      flags: [],
      isContainer: true,
      helpSince: '6.2.0',
    }),
    command({
      name: 'slowlog|get',
      summary: 'Get the latest slow commands: ten, or as many as asked for, or with -1 all.',
      syntax: '[count]',
      since: '2.2.12',
      arity: -2,
      flags: FLAGS,
      tips: ['request_policy:all_nodes', 'nondeterministic_output'],
      run({ args, reply }) {
        if (args.count > 3) throw subcommandSyntaxError('slowlog', args.text(1));
        const count = args.count === 3 ? args.integerIn(2, -1, INT64_MAX, BAD_COUNT) : DEFAULT_COUNT;
        writeTree(reply, log.newest(count === -1 ? log.entries.size : count));
      },
    }),
    command({
      name: 'slowlog|len',
      summary: 'Count the entries of the slow log.',
      since: '2.2.12',
      arity: 2,
      flags: FLAGS,
      tips: ['request_policy:all_nodes', 'response_policy:agg_sum', 'nondeterministic_output'],
      run: ({ reply }) => reply.integer(log.entries.size),
    }),
    command({
      name: 'slowlog|reset',
      summary: 'Empty the slow log.',
      since: '2.2.12',
      arity: 2,
      flags: FLAGS,
      tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
      run({ reply }) {
        log.clear();
        reply.ok();
      },
    }),
  ];
}

export const slowlog: Feature = {
  settings: [slowlogLogSlowerThan, slowlogMaxLen],
  install({ clock, commands, config, executor, heap }) {
    const log = new SlowLog(clock, executor, heap);
    config.of(slowlogMaxLen).bind(log, 'maxLength');
    executor.finishedSlowly.listen(log.consider);
    config.of(slowlogLogSlowerThan).follow((thresholdUs) => {
      executor.slowUs = thresholdUs < 0 ? Number.POSITIVE_INFINITY : thresholdUs;
    });
    commands.add('server', slowlogCommands(log));
  },
};
