import type { Config } from '../../engine/config/config.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { CommandError } from '../../protocol/command-error.ts';
import { HELLO_CHANNEL } from '../links/hello.ts';
import type { Directory } from '../monitoring/directory.ts';
import { failoverCommands } from './failover.ts';
import { monitoringCommands } from './monitoring.ts';
import { queryCommands } from './queries.ts';
import { FIRST_VERSION, SENTINEL_FLAGS } from './subcommand.ts';
import { tuningCommands } from './tuning.ts';

const container = command({
  name: 'sentinel',
  summary: 'Query and steer a sentinel.',
  since: FIRST_VERSION,
  arity: -2,
  flags: SENTINEL_FLAGS,
  isContainer: true,
  helpSince: '6.2.0',
});

/** Valkey also says "primary" wherever a subcommand's name has "master". */
function underValkeysName(spec: CommandSpec): CommandSpec[] {
  const name = spec.name.replace('masters', 'primaries').replace('master', 'primary');
  const summary = `Valkey's name for ${spec.name.replace(/.*\|/, '').toUpperCase()}.`;
  return name === spec.name ? [] : [{ ...spec, name, summary, since: '8.0.0' }];
}

/** SENTINEL, and the commands that mean something else on a sentinel. */
export function sentinelCommands(directory: Directory, config: Config): CommandSpec[] {
  const role = command({
    name: 'role',
    summary: 'Say that this is a sentinel, and which masters it monitors.',
    since: '2.8.12',
    arity: 1,
    flags: ['noscript', 'loading', 'stale', 'fast', 'sentinel'],
    categories: ['admin', 'dangerous'],
    run({ reply }) {
      reply.array(2);
      reply.text('sentinel');
      reply.texts([...directory.groups.keys()]);
    },
  });

  const publish = command({
    name: 'publish',
    summary: "Take another sentinel's hello.",
    syntax: 'channel message',
    since: '2.0.0',
    arity: 3,
    flags: ['pubsub', 'loading', 'stale', 'fast', 'sentinel'],
    run({ args, reply }) {
      if (args.text(1) !== HELLO_CHANNEL)
        throw new CommandError('ERR Only HELLO messages are accepted by Sentinel instances.');
      directory.hear(args.text(2));
      reply.integer(1);
    },
  });

  const subcommands = [
    ...queryCommands(directory),
    ...monitoringCommands(directory),
    ...failoverCommands(directory),
    ...tuningCommands(directory, config),
  ];
  return [container, ...subcommands, ...subcommands.flatMap(underValkeysName), role, publish];
}
