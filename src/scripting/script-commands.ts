import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';
import type { Runner, ScriptKind } from './runner.ts';
import type { ScriptCache } from './script-cache.ts';

export const ON_ALL_SHARDS = ['request_policy:all_shards', 'response_policy:all_succeeded'];
const ON_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];

/** Both modes do the same: the garbage collector frees what is dropped. */
export function hasValidFlushMode(args: Args): boolean {
  return args.count === 2 || (args.count === 3 && (args.is(2, 'sync') || args.is(2, 'async')));
}

export function killCommand(runner: Runner, kind: ScriptKind, since: string): CommandSpec {
  return command({
    name: `${kind.toLowerCase()}|kill`,
    summary: `End the running ${kind.toLowerCase()}, unless it has written.`,
    since,
    arity: 2,
    flags: ['noscript', 'allow_busy'],
    tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
    run({ reply }) {
      runner.kill(kind);
      reply.ok();
    },
  });
}

export function scriptCommands(runner: Runner, cache: ScriptCache): CommandSpec[] {
  const since = '2.6.0';
  return [
    command({
      name: 'script',
      summary: 'Manage the cache of Lua scripts.',
      since,
      arity: -2,
      flags: [],
      categories: [],
      isContainer: true,
      helpSince: '5.0.0',
    }),
    command({
      name: 'script|load',
      summary: 'Compile a script and keep it for EVALSHA.',
      syntax: 'script',
      since,
      arity: 3,
      flags: ['noscript', 'stale'],
      tips: ON_ALL_NODES,
      run: ({ args, reply }) => reply.text(cache.add(args.text(2), false).name),
    }),
    command({
      name: 'script|exists',
      summary: 'Tell which of these scripts are in the cache.',
      syntax: 'sha1 [sha1 ...]',
      since,
      arity: -3,
      flags: ['noscript'],
      tips: ['request_policy:all_shards', 'response_policy:agg_logical_and'],
      run({ args, reply }) {
        reply.array(args.count - 2);
        for (let i = 2; i < args.count; i++) reply.integer(cache.find(args.at(i)) ? 1 : 0);
      },
    }),
    command({
      name: 'script|show',
      summary: 'Get the source of a cached script, as in Valkey.',
      syntax: 'sha1',
      since: '8.0.0',
      arity: 3,
      flags: ['noscript', 'stale'],
      run({ args, reply }) {
        const script = cache.find(args.at(2));
        if (!script) throw new CommandError('NOSCRIPT No matching script.');
        reply.text(script.source);
      },
    }),
    command({
      name: 'script|flush',
      summary: 'Empty the cache of scripts.',
      syntax: '[ASYNC | SYNC]',
      since,
      arity: -2,
      flags: ['noscript'],
      tips: ON_ALL_NODES,
      run({ args, reply }) {
        if (!hasValidFlushMode(args)) throw new CommandError('ERR SCRIPT FLUSH only support SYNC|ASYNC option');
        cache.flush();
        reply.ok();
      },
    }),
    killCommand(runner, 'SCRIPT', since),
  ];
}
