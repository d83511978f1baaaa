import type { Call } from '../../engine/dispatch/call.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { TO_REPLICAS } from '../../engine/effects/effects.ts';
import type { PubSub } from '../../engine/pubsub/pubsub.ts';

const FLAGS = ['pubsub', 'loading', 'stale', 'fast', 'may_replicate'] as const;

/** Replicas get a message for their own subscribers. It changes no data, so the AOF does not. */
export function publishCommands(pubsub: PubSub): CommandSpec[] {
  const passOn = (kind: 'channel' | 'shard', { args, effects }: Call): void => {
    if (pubsub.relay) pubsub.relay(kind, args.at(1), args.at(2));
    else effects.verbatim(args, TO_REPLICAS);
  };

  const publish = command({
    name: 'publish',
    summary: 'Send a message to the subscribers of a channel.',
    syntax: 'channel message',
    since: '2.0.0',
    arity: 3,
    flags: FLAGS,
    run(call) {
      const { args, reply } = call;
      passOn('channel', call);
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
    run(call) {
      const { args, reply } = call;
      passOn('shard', call);
      reply.integer(pubsub.publishToShard(args.at(1), args.at(2)));
    },
  });

  return [publish, spublish];
}
