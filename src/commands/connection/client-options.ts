import { command } from '../../engine/dispatch/command.ts';
import type { Args } from '../../protocol/args.ts';
import { CommandError, SYNTAX_ERROR } from '../../protocol/command-error.ts';

export const CLIENT_FLAGS = ['noscript', 'loading', 'stale', 'sentinel'] as const;
export const CLIENT_ADMIN_FLAGS = ['admin', ...CLIENT_FLAGS] as const;
const FOR_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];

/** Text that CLIENT LIST will show, where a space or a line break would pose as another field or client. */
export function clientLabel(args: Args, index: number, subject = 'Client names'): string {
  const label = args.text(index);
  if (/[^!-~]/.test(label))
    throw new CommandError(`ERR ${subject} cannot contain spaces, newlines or special characters.`);
  return label;
}

function isOn(args: Args, index: number): boolean {
  if (!args.is(index, 'on') && !args.is(index, 'off')) throw SYNTAX_ERROR;
  return args.is(index, 'on');
}

const id = command({
  name: 'client|id',
  summary: "Get this connection's ID.",
  since: '5.0.0',
  arity: 2,
  flags: CLIENT_FLAGS,
  run: ({ client, reply }) => reply.integer(client.id),
});

const getName = command({
  name: 'client|getname',
  summary: "Get this connection's name.",
  since: '2.6.9',
  arity: 2,
  flags: CLIENT_FLAGS,
  run: ({ client, reply }) => (client.name === '' ? reply.null() : reply.text(client.name)),
});

const setName = command({
  name: 'client|setname',
  summary: 'Name this connection.',
  syntax: 'connection-name',
  since: '2.6.9',
  arity: 3,
  flags: CLIENT_FLAGS,
  tips: FOR_ALL_NODES,
  run({ args, client, reply }) {
    client.labels.set('name', clientLabel(args, 2));
    reply.ok();
  },
});

const setInfo = command({
  name: 'client|setinfo',
  summary: 'Tell which library this connection comes from.',
  syntax: '<LIB-NAME libname | LIB-VER libver>',
  since: '7.2.0',
  arity: 4,
  flags: CLIENT_FLAGS,
  tips: FOR_ALL_NODES,
  run({ args, client, reply }) {
    const option = args.text(2);
    if (args.is(2, 'lib-name')) client.labels.set('lib-name', clientLabel(args, 3, option));
    else if (args.is(2, 'lib-ver')) client.labels.set('lib-ver', clientLabel(args, 3, option));
    else throw new CommandError(`ERR Unrecognized option '${option}'`);
    reply.ok();
  },
});

const replyMode = command({
  name: 'client|reply',
  summary: 'Turn replies on or off, or go without the next one.',
  syntax: '<ON | OFF | SKIP>',
  since: '3.2.0',
  arity: 3,
  flags: CLIENT_FLAGS,
  run({ args, client, reply }) {
    if (args.is(2, 'skip')) {
      const isOff = client.isMuted && client.repliesToSkip === 0;
      // This command's own, and the next one's.
      if (!isOff) client.repliesToSkip = 2;
      client.isMuted = true;
    } else {
      client.isMuted = !isOn(args, 2);
      client.repliesToSkip = 0;
    }
    if (!client.isMuted) reply.ok();
  },
});

const noEvict = command({
  name: 'client|no-evict',
  summary: 'Exempt this connection from being closed to free memory.',
  syntax: '<ON | OFF>',
  since: '7.0.0',
  arity: 3,
  flags: CLIENT_ADMIN_FLAGS,
  run({ args, client, reply }) {
    client.isNoEvict = isOn(args, 2);
    reply.ok();
  },
});

const noTouch = command({
  name: 'client|no-touch',
  summary: "Keep this connection's commands from counting as a use of their keys.",
  syntax: '<ON | OFF>',
  since: '7.2.0',
  arity: 3,
  flags: ['noscript', 'loading', 'stale'],
  run({ args, client, reply }) {
    client.isNoTouch = isOn(args, 2);
    reply.ok();
  },
});

const capa = command({
  name: 'client|capa',
  summary: 'As in Valkey: with REDIRECT, a standalone replica sends this connection to its master.',
  syntax: 'capability [capability ...]',
  since: '8.0.0',
  arity: -3,
  flags: ['noscript', 'loading', 'stale', 'allow_busy'],
  run({ args, client, reply }) {
    for (let i = 2; i < args.count; i++)
      if (args.is(i, 'redirect') && client.redirects === 'none') client.redirects = 'all';
    reply.ok();
  },
});

export const clientOptionCommands = [capa, id, getName, setName, setInfo, replyMode, noEvict, noTouch];
