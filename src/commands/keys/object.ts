import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { keyAt } from '../../engine/dispatch/key-spec.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { ReadOnly } from '../../values/read-only.ts';
import type { Value } from '../../values/value.ts';
import { inspect } from './inspect.ts';

function subcommand(
  name: string,
  since: string,
  summary: string,
  answer: (call: Call, value: ReadOnly<Value>) => void,
): CommandSpec {
  return command({
    name: `object|${name}`,
    summary,
    syntax: 'key',
    since,
    arity: 3,
    flags: ['readonly'],
    tips: ['nondeterministic_output'],
    keys: keyAt(2, 'RO'),
    run(call) {
      const value = inspect(call.db, call.args.at(2), false);
      if (value) answer(call, value);
      else call.reply.null();
    },
  });
}

function notTracked(what: string): CommandError {
  return new CommandError(
    `ERR An LFU maxmemory policy ${what} not tracked. Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.`,
  );
}

export const OBJECT_COMMANDS = [
  command({
    name: 'object',
    summary: 'Look at how a key is stored.',
    since: '2.2.3',
    arity: -2,
    flags: [],
    categories: [],
    isContainer: true,
    helpSince: '6.2.0',
  }),
  subcommand('encoding', '2.2.3', "Name the encoding of a key's value.", ({ reply }, value) =>
    reply.text(value.encoding),
  ),
  subcommand('refcount', '2.2.3', 'Count the keys that share a value, which is always 1.', ({ reply }) =>
    reply.integer(1),
  ),
  subcommand('idletime', '2.2.3', 'Tell the seconds since a key was last used.', ({ db, reply }, value) => {
    if (db.usage.frequency(value) !== undefined) throw notTracked('is selected, idle time');
    reply.integer(db.usage.idleSeconds(value));
  }),
  subcommand('freq', '4.0.0', "Tell a key's access frequency under an LFU policy.", ({ db, reply }, value) => {
    const frequency = db.usage.frequency(value);
    if (frequency === undefined) throw notTracked('is not selected, access frequency');
    reply.integer(frequency);
  }),
];
