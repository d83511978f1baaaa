import type { Args } from '../protocol/args.ts';
import { CommandError } from '../protocol/command-error.ts';

/** Redis's error for a subcommand whose arguments pass its arity, but fit none of its forms. */
export function unknownSubcommand(args: Args): CommandError {
  const name = args.text(1).slice(0, 128);
  return new CommandError(
    `ERR unknown subcommand or wrong number of arguments for '${name}'. Try ${args.text(0).toUpperCase()} HELP.`,
  );
}
