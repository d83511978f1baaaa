import type { Call } from '../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import type { Gate } from '../keyspace/gate.ts';
import { CommandError, subcommandSyntaxError } from '../protocol/command-error.ts';
import type { Libraries } from './libraries.ts';
import { hasValidFlushMode, ON_ALL_SHARDS } from './script-commands.ts';

const since = '7.0.0';
const LOAD_TIMEOUT_MS = 500;

export const functionContainer = command({
  name: 'function',
  summary: 'Manage libraries of Lua functions.',
  since,
  arity: -2,
  flags: [],
  categories: [],
  isContainer: true,
});

/** What a master or the AOF has accepted must load here too, however slow this machine is. */
export function loadTimeoutMs({ client }: Call): number {
  return client.mustBeObeyed ? Number.POSITIVE_INFINITY : LOAD_TIMEOUT_MS;
}

/** The commands that change libraries. Counting a change on the gate has them saved and propagated. */
export function functionCommands(libraries: Libraries, gate: Gate): CommandSpec[] {
  return [
    command({
      name: 'function|load',
      summary: 'Add a library.',
      syntax: '[REPLACE] function-code',
      since,
      arity: -3,
      flags: ['write', 'denyoom', 'noscript'],
      tips: ON_ALL_SHARDS,
      run(call) {
        const { args, reply } = call;
        const last = args.count - 1;
        for (let i = 2; i < last; i++) {
          if (!args.is(i, 'replace')) throw new CommandError(`ERR Unknown option given: ${args.text(i)}`);
        }
        const [name] = libraries.load([args.text(last)], last > 2 ? 'replace' : 'append', loadTimeoutMs(call));
        gate.dirty++;
        reply.text(name);
      },
    }),
    command({
      name: 'function|delete',
      summary: 'Remove a library and its functions.',
      syntax: 'library-name',
      since,
      arity: 3,
      flags: ['write', 'noscript'],
      tips: ON_ALL_SHARDS,
      run({ args, reply }) {
        if (!libraries.delete(args.text(2))) throw new CommandError('ERR Library not found');
        gate.dirty++;
        reply.ok();
      },
    }),
    command({
      name: 'function|flush',
      summary: 'Remove all libraries.',
      syntax: '[ASYNC | SYNC]',
      since,
      arity: -2,
      flags: ['write', 'noscript'],
      tips: ON_ALL_SHARDS,
      run({ args, reply }) {
        if (args.count > 3) throw subcommandSyntaxError('function', args.text(1));
        if (!hasValidFlushMode(args)) throw new CommandError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
        libraries.flush();
        gate.dirty++;
        reply.ok();
      },
    }),
  ];
}
