import { ACL_CATEGORIES, type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { CommandTable } from '../../engine/dispatch/command-table.ts';
import { toHex } from '../../protocol/bytes.ts';
import { CommandError, subcommandSyntaxError } from '../../protocol/command-error.ts';
import { PLAIN_FLAGS } from './flags.ts';

const DEFAULT_PASSWORD_BITS = 256;
const MAX_PASSWORD_BITS = 4096;

export const whoami = command({
  name: 'acl|whoami',
  summary: 'Name the user that this connection acts as.',
  since: '6.0.0',
  arity: 2,
  flags: PLAIN_FLAGS,
  run: ({ client: { user }, reply }) => (user ? reply.text(user.name) : reply.null()),
});

export const genpass = command({
  name: 'acl|genpass',
  summary: 'Make a random password.',
  syntax: '[bits]',
  since: '6.0.0',
  arity: -2,
  flags: PLAIN_FLAGS,
  run({ args, reply }) {
    if (args.count > 3) throw subcommandSyntaxError('acl', args.text(1));
    const bits = args.count === 3 ? args.integer(2) : DEFAULT_PASSWORD_BITS;
    if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
      throw new CommandError(
        `ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to ${MAX_PASSWORD_BITS}`,
      );
    }
    const digits = toHex(crypto.getRandomValues(new Uint8Array(Math.ceil(bits / 8))));
    reply.text(digits.slice(0, Math.ceil(bits / 4)));
  },
});

export function categoriesCommand(commands: CommandTable): CommandSpec {
  return command({
    name: 'acl|cat',
    summary: 'List the categories, or the commands in one.',
    syntax: '[category]',
    since: '6.0.0',
    arity: -2,
    flags: PLAIN_FLAGS,
    run({ args, reply }) {
      if (args.count > 3) throw subcommandSyntaxError('acl', args.text(1));
      if (args.count === 2) return reply.texts(ACL_CATEGORIES);
      const category = ACL_CATEGORIES.find((name) => args.is(2, name));
      if (!category) throw new CommandError(`ERR Unknown category '${args.text(2).slice(0, 128)}'`);
      reply.texts(commands.all.filter(({ categories }) => categories.includes(category)).map(({ name }) => name));
    },
  });
}
