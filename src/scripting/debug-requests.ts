import type { Client } from '../engine/clients/client.ts';
import type { Call } from '../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../engine/dispatch/command.ts';
import { CommandError } from '../protocol/command-error.ts';

/**
 * There is no Lua debugger, and it is the script that gets refused, not SCRIPT DEBUG. `redis-cli --ldb` ignores
 * the reply to that and sends its script anyway, which would then write for real when its user expects a rollback.
 */
export class DebugRequests {
  readonly #clients = new Set<Client>();

  readonly command: CommandSpec = command({
    name: 'script|debug',
    summary: 'Ask to debug the next script. There is no debugger, so that script is refused.',
    syntax: 'YES | SYNC | NO',
    since: '3.2.0',
    arity: 3,
    flags: ['noscript'],
    run: ({ args, client, reply }) => {
      if (args.is(2, 'yes') || args.is(2, 'sync')) this.#clients.add(client);
      else if (args.is(2, 'no')) this.forget(client);
      else throw new CommandError('ERR Use SCRIPT DEBUG YES/SYNC/NO');
      reply.ok();
    },
  });

  readonly forget = (client: Client): void => {
    this.#clients.delete(client);
  };

  /** If the client asked to debug this script, ends the session in the debugger's protocol and returns true. */
  refuses({ client, reply }: Call): boolean {
    if (this.#clients.size === 0 || !this.#clients.delete(client)) return false;
    reply.array(2);
    reply.status('<error> There is no Lua debugger. The script was not run.');
    reply.status('<endsession>');
    return true;
  }
}
