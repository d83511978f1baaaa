/**
 * Thrown to answer a command with an error reply. The message starts with its code, as in
 * "ERR syntax error". It is no `Error`, because a stack trace would cost more than most commands.
 */
export class CommandError {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export const SYNTAX_ERROR = new CommandError('ERR syntax error');
export const WRONG_TYPE = new CommandError('WRONGTYPE Operation against a key holding the wrong kind of value');
export const NOT_AN_INTEGER = new CommandError('ERR value is not an integer or out of range');
export const NOT_A_FLOAT = new CommandError('ERR value is not a valid float');
export const NO_SUCH_KEY = new CommandError('ERR no such key');

export function wrongArity(commandName: string): CommandError {
  return new CommandError(`ERR wrong number of arguments for '${commandName}' command`);
}

/** For a subcommand whose arguments fit its arity but none of its forms. */
export function subcommandSyntaxError(commandName: string, subcommandName: string): CommandError {
  return new CommandError(
    `ERR unknown subcommand or wrong number of arguments for '${subcommandName.slice(0, 128)}'. Try ${commandName.toUpperCase()} HELP.`,
  );
}

export const MEMORY_REFUSED = new CommandError('OOM command not allowed when the system refuses more memory.');
