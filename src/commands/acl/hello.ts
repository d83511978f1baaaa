import { command } from '../../engine/command.ts';
import { CommandError } from '../../protocol/command-error.ts';

const BAD_VERSION = new CommandError('ERR Protocol version is not an integer or out of range');

export const hello = command({
  name: 'hello',
  summary: 'Choose a protocol and describe the server.',
  syntax: '[protover]',
  since: '6.0.0',
  arity: -1,
  flags: ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy', 'sentinel'],
  run({ args, client, reply }) {
    const protocol = args.count > 1 ? args.integer(1, BAD_VERSION) : reply.protocol;
    if (protocol !== 2 && protocol !== 3) throw new CommandError('NOPROTO unsupported protocol version');
    if (args.count > 2) throw new CommandError(`ERR Syntax error in HELLO option '${args.text(2)}'`);
    reply.protocol = protocol;
    const fields = {
      server: 'redis',
      version: '7.4.0',
      proto: protocol,
      id: client.id,
      mode: 'standalone',
      role: 'master',
    };
    reply.map(Object.keys(fields).length + 1);
    for (const [name, value] of Object.entries(fields)) {
      reply.text(name);
      if (typeof value === 'number') reply.integer(value);
      else reply.text(value);
    }
    reply.text('modules');
    reply.array(0);
  },
});
