import type { Call } from '../../../engine/dispatch/call.ts';
import { type Command, type CommandSpec, command } from '../../../engine/dispatch/command.ts';
import type { CommandTable } from '../../../engine/dispatch/command-table.ts';
import type { KeyReference } from '../../../engine/dispatch/key-spec.ts';
import type { Feature } from '../../../engine/engine.ts';
import { Args } from '../../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../../protocol/command-error.ts';
import { matchesGlob } from '../../../protocol/glob.ts';
import { Slice } from '../../../protocol/slice.ts';
import { flagSet, writeTree } from '../../reply-tree.ts';
import { commandDocs } from './docs.ts';
import { commandInfo } from './info.ts';

const COMMON = { flags: ['loading', 'stale', 'sentinel'], categories: ['connection'] } as const;
const UNORDERED = { ...COMMON, tips: ['nondeterministic_output_order'] };
/** COMMAND GETKEYS and the call that it is asked about. */
const CALL_START = 2;

function topLevel({ all }: CommandTable): Command[] {
  return all.filter(({ parent }) => !parent);
}

/** The commands that the arguments after the subcommand name, or else all. */
function namedOrAll(table: CommandTable, args: Args): (Command | undefined)[] {
  return args.count > 2 ? args.range(2).map((name) => table.named(`${name}`.toLowerCase())) : topLevel(table);
}

function listFilter(args: Args): (command: Command) => boolean {
  if (args.count === 2) return () => true;
  if (args.count !== 5 || !args.is(2, 'filterby')) throw SYNTAX_ERROR;
  if (args.is(3, 'module')) return () => false;
  if (args.is(3, 'aclcat')) return ({ categories }) => categories.some((category) => args.is(4, category));
  if (args.is(3, 'pattern')) return ({ name }) => matchesGlob(args.at(4), Slice.of(name), true);
  throw SYNTAX_ERROR;
}

function keysOfCall(table: CommandTable, args: Args): KeyReference[] {
  const call = Args.of(args.range(CALL_START));
  const target = table.lookup(call);
  if (!target) throw new CommandError('ERR Invalid command specified');
  if (target.keySpecs.every(({ flags }) => flags.includes('not_key')))
    throw new CommandError('ERR The command has no key arguments');
  if (!target.accepts(call.count)) throw new CommandError('ERR Invalid number of arguments specified for command');
  const keys = [...(target.keysIn(call) ?? [])];
  if (keys.length === 0 && !target.has('no_mandatory_keys'))
    throw new CommandError('ERR Invalid arguments specified for command');
  return keys;
}

function tableCommands(table: CommandTable): CommandSpec[] {
  const replyWithInfo = ({ args, reply }: Call): void => {
    const found = namedOrAll(table, args);
    reply.array(found.length);
    for (const each of found) if (!reply.overflowed) writeTree(reply, each ? commandInfo(each) : null);
  };

  return [
    command({
      ...UNORDERED,
      name: 'command',
      summary: 'Describe every command.',
      since: '2.8.13',
      arity: -1,
      isContainer: true,
      helpSince: '5.0.0',
      run: replyWithInfo,
    }),
    command({
      ...UNORDERED,
      name: 'command|info',
      summary: 'Get the arity, flags and keys of some commands, or of all.',
      syntax: '[command-name [command-name ...]]',
      since: '2.8.13',
      arity: -2,
      run: replyWithInfo,
    }),
    command({
      ...UNORDERED,
      name: 'command|docs',
      summary: 'Get the summary and arguments of some commands, or of all.',
      syntax: '[command-name [command-name ...]]',
      since: '7.0.0',
      arity: -2,
      run: ({ args, reply }) =>
        writeTree(reply, commandDocs([...new Set(namedOrAll(table, args))].filter((each) => !!each))),
    }),
    command({
      ...COMMON,
      name: 'command|count',
      summary: 'Count the commands.',
      since: '2.8.13',
      arity: 2,
      run: ({ reply }) => reply.integer(topLevel(table).length),
    }),
    command({
      ...UNORDERED,
      name: 'command|list',
      summary: 'List the names of commands and subcommands.',
      syntax: '[FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]',
      since: '7.0.0',
      arity: -2,
      run: ({ args, reply }) => reply.texts(table.all.filter(listFilter(args)).map(({ name }) => name)),
    }),
  ];
}

function keyCommands(table: CommandTable): CommandSpec[] {
  return [
    command({
      ...COMMON,
      name: 'command|getkeys',
      summary: 'Tell which arguments of a call are keys.',
      syntax: 'command [arg [arg ...]]',
      since: '2.8.13',
      arity: -3,
      run: ({ args, reply }) => {
        const keys = keysOfCall(table, args);
        reply.array(keys.length);
        for (const { index } of keys) reply.bulk(args.at(CALL_START + index));
      },
    }),
    command({
      ...COMMON,
      name: 'command|getkeysandflags',
      summary: 'Tell which arguments of a call are keys, and how it uses each.',
      syntax: 'command [arg [arg ...]]',
      since: '7.0.0',
      arity: -3,
      run({ args, reply }) {
        const keys = keysOfCall(table, args);
        reply.array(keys.length);
        for (const { index, flags } of keys) {
          reply.array(2);
          reply.bulk(args.at(CALL_START + index));
          writeTree(reply, flagSet(flags));
        }
      },
    }),
  ];
}

export const commandIntrospection: Feature = {
  install({ commands }) {
    commands.add('server', [...tableCommands(commands), ...keyCommands(commands)]);
  },
};
