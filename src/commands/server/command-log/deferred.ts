import type { Call } from '../../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import { CommandError, subcommandSyntaxError } from '../../../protocol/command-error.ts';
import { INT64_MAX } from '../../../protocol/integer.ts';
import { writeTree } from '../../reply-tree.ts';
import type { CommandLog } from './command-log.ts';

const DEFAULT_COUNT = 10;
const BAD_COUNT = new CommandError('ERR count should be greater than or equal to -1');
const BAD_TYPE = new CommandError('ERR type should be one of the following: slow, large-request, large-reply');
const FLAGS = ['admin', 'loading', 'stale'] as const;
const TYPE_SYNTAX = '<SLOW | LARGE-REQUEST | LARGE-REPLY>';

export type CommandLogs = Readonly<Record<'slow' | 'large-request' | 'large-reply', CommandLog>>;

/** Redis's SLOWLOG, and Valkey's COMMANDLOG, which is the same with a choice of log. */
export function logCommands(logs: CommandLogs): CommandSpec[] {
  const named = ({ args }: Call, index: number): CommandLog => {
    const type = args.keyword(index);
    if (!Object.hasOwn(logs, type)) throw BAD_TYPE;
    return logs[type as keyof CommandLogs];
  };
  const countAt = ({ args }: Call): number => args.integerIn(2, -1, INT64_MAX, BAD_COUNT);

  const container = command({
    name: 'slowlog',
    summary: 'Inspect the log of slow commands.',
    since: '2.2.12',
    arity: -2,
    flags: [],
    isContainer: true,
    helpSince: '6.2.0',
  });
  const get = command({
    name: 'slowlog|get',
    summary: 'Get the latest slow commands: ten, or as many as asked for, or with -1 all.',
    syntax: '[count]',
    since: '2.2.12',
    arity: -2,
    flags: FLAGS,
    tips: ['request_policy:all_nodes', 'nondeterministic_output'],
    run(call) {
      const { args, reply } = call;
      if (args.count > 3) throw subcommandSyntaxError('slowlog', args.text(1));
      writeTree(reply, logs.slow.newest(args.count === 3 ? countAt(call) : DEFAULT_COUNT));
    },
  });
  const len = command({
    name: 'slowlog|len',
    summary: 'Count the entries of the slow log.',
    since: '2.2.12',
    arity: 2,
    flags: FLAGS,
    tips: ['request_policy:all_nodes', 'response_policy:agg_sum', 'nondeterministic_output'],
    run: ({ reply }) => reply.integer(logs.slow.entries.size),
  });
  const reset = command({
    name: 'slowlog|reset',
    summary: 'Empty the slow log.',
    since: '2.2.12',
    arity: 2,
    flags: FLAGS,
    tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
    run({ reply }) {
      logs.slow.clear();
      reply.ok();
    },
  });

  const ofValkey = { since: '8.1.0', arity: 3, syntax: TYPE_SYNTAX };
  return [
    ...[container, get, len, reset],
    command({
      ...container,
      name: 'commandlog',
      summary: 'Inspect the logs of slow commands, large requests and large replies, as in Valkey.',
      since: ofValkey.since,
      helpSince: undefined,
    }),
    command({
      ...get,
      ...ofValkey,
      name: 'commandlog|get',
      summary: 'Get the latest entries of a log, or with -1 all.',
      syntax: `count ${TYPE_SYNTAX}`,
      arity: 4,
      run(call) {
        const count = countAt(call);
        writeTree(call.reply, named(call, 3).newest(count));
      },
    }),
    command({
      ...len,
      ...ofValkey,
      name: 'commandlog|len',
      summary: 'Count the entries of a log.',
      run: (call) => call.reply.integer(named(call, 2).entries.size),
    }),
    command({
      ...reset,
      ...ofValkey,
      name: 'commandlog|reset',
      summary: 'Empty a log.',
      run(call) {
        named(call, 2).clear();
        call.reply.ok();
      },
    }),
  ];
}
