import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { PubSub } from '../../engine/pubsub/pubsub.ts';
import type { Topics } from '../../engine/pubsub/topics.ts';
import { subcommandSyntaxError } from '../../protocol/command-error.ts';
import { matchesGlob } from '../../protocol/glob.ts';

const FLAGS = ['pubsub', 'loading', 'stale'] as const;

function listChannels(topics: Topics, { args, reply }: Call): void {
  if (args.count > 3) throw subcommandSyntaxError(args.text(0), args.text(1));
  const start = reply.position;
  let count = 0;
  for (const { key } of topics.all) {
    if (args.count === 3 && !matchesGlob(args.at(2), key)) continue;
    reply.bulk(key);
    count++;
  }
  reply.array(count, start);
}

function countSubscribers(topics: Topics, { args, reply }: Call): void {
  reply.array((args.count - 2) * 2);
  for (let i = 2; i < args.count; i++) {
    reply.bulk(args.at(i));
    reply.integer(topics.find(args.at(i))?.memberCount ?? 0);
  }
}

export function introspectionCommands({ topics }: PubSub): CommandSpec[] {
  return [
    command({
      name: 'pubsub',
      summary: 'Look at subscriptions.',
      since: '2.8.0',
      arity: -2,
      flags: [],
      isContainer: true,
      helpSince: '6.2.0',
    }),
    command({
      name: 'pubsub|channels',
      summary: 'List the channels that have a subscriber.',
      syntax: '[pattern]',
      since: '2.8.0',
      arity: -2,
      flags: FLAGS,
      run: (call) => listChannels(topics.channel, call),
    }),
    command({
      name: 'pubsub|shardchannels',
      summary: 'List the shard channels that have a subscriber.',
      syntax: '[pattern]',
      since: '7.0.0',
      arity: -2,
      flags: FLAGS,
      run: (call) => listChannels(topics.shard, call),
    }),
    command({
      name: 'pubsub|numsub',
      summary: 'Count the subscribers of channels, without those to patterns.',
      syntax: '[channel [channel ...]]',
      since: '2.8.0',
      arity: -2,
      flags: FLAGS,
      run: (call) => countSubscribers(topics.channel, call),
    }),
    command({
      name: 'pubsub|shardnumsub',
      summary: 'Count the subscribers of shard channels.',
      syntax: '[shardchannel [shardchannel ...]]',
      since: '7.0.0',
      arity: -2,
      flags: FLAGS,
      run: (call) => countSubscribers(topics.shard, call),
    }),
    command({
      name: 'pubsub|numpat',
      summary: 'Count the different patterns that have a subscriber.',
      since: '2.8.0',
      arity: 2,
      flags: FLAGS,
      run: ({ reply }) => reply.integer(topics.pattern.all.size),
    }),
  ];
}
