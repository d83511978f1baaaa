import { type CommandSpec, command } from '../../engine/command.ts';
import { TO_REPLICAS } from '../../engine/effects.ts';
import { firstKey } from '../../engine/key-spec.ts';
import type { PubSub } from '../../engine/pubsub/pubsub.ts';

const FLAGS = ['pubsub', 'loading', 'stale', 'fast', 'may_replicate'] as const;

/** Replicas get a message for their own subscribers. It changes no data, so the AOF does not. */
export function publishCommands(pubsub: PubSub): CommandSpec[] {
  const publish = command({
    name: 'publish',
    summary: 'Send a message to the subscribers of a channel.',
    syntax: 'channel message',
    since: '2.0.0',
    arity: 3,
    flags: FLAGS,
    run({ args, effects, reply }) {
      effects.verbatim(args, TO_REPLICAS);
      reply.integer(pubsub.publish(args.at(1), args.at(2)));
    },
  });

  const spublish = command({
    name: 'spublish',
    summary: 'Send a message to the subscribers of a shard channel.',
    syntax: 'shardchannel message',
    since: '7.0.0',
    arity: 3,
    flags: FLAGS,
    keys: firstKey('not_key'),
    run({ args, effects, reply }) {
      effects.verbatim(args, TO_REPLICAS);
      reply.integer(pubsub.publishToShard(args.at(1), args.at(2)));
    },
  });

  return [publish, spublish];
}
