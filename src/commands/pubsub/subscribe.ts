import type { Client } from '../../engine/clients/client.ts';
import { type CommandSpec, command } from '../../engine/dispatch/command.ts';
import type { Guard } from '../../engine/dispatch/guards.ts';
import { keysFrom } from '../../engine/dispatch/key-spec.ts';
import { requireRoomToFollow } from '../../engine/key-map.ts';
import type { PubSub, TopicKind } from '../../engine/pubsub/pubsub.ts';
import { CommandError } from '../../protocol/command-error.ts';
import type { Slice } from '../../protocol/slice.ts';

const FLAGS = ['pubsub', 'noscript', 'loading', 'stale'] as const;

const FAMILIES = {
  channel: { prefix: '', argument: 'channel', subject: 'channels', since: '2.0.0', keys: undefined },
  pattern: {
    prefix: 'p',
    argument: 'pattern',
    subject: 'channels that match patterns',
    since: '2.0.0',
    keys: undefined,
  },
  shard: {
    prefix: 's',
    argument: 'shardchannel',
    subject: 'shard channels',
    since: '7.0.0',
    keys: keysFrom(1, 'not_key'),
  },
} as const;

const ALLOWED_WHILE_SUBSCRIBED = new Set([
  ...Object.values(FAMILIES).flatMap(({ prefix }) => [`${prefix}subscribe`, `${prefix}unsubscribe`]),
  ...['ping', 'quit', 'reset'],
]);

/** In RESP2 a reply looks like a message, so a subscriber may send only what it can tell apart. */
export const subscribedModeGuard: Guard = (client, { name }) =>
  client.subscriptionCount === 0 || client.reply.protocol === 3 || ALLOWED_WHILE_SUBSCRIBED.has(name)
    ? undefined
    : `ERR Can't execute '${name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`;

/** The commands that start and end subscriptions of one kind. */
export function subscriptionCommands(pubsub: PubSub, kind: TopicKind): CommandSpec[] {
  const { prefix, argument, subject, since, keys } = FAMILIES[kind];
  const flags = kind === 'shard' ? FLAGS : ([...FLAGS, 'sentinel'] as const);

  const confirm = (client: Client, action: string, name: Slice | undefined): void => {
    // A confirmation is a push, which CLIENT REPLY OFF does not silence.
    const reply = client.isMuted ? client.outOfBand() : client.reply;
    const shardCount = pubsub.topics.shard.of(client).size;
    reply.push(3);
    reply.text(action);
    reply.bulkOrNull(name);
    reply.integer(kind === 'shard' ? shardCount : client.subscriptionCount - shardCount);
  };

  const subscribe = command({
    name: `${prefix}subscribe`,
    summary: `Listen for messages on ${subject}.`,
    syntax: `${argument} [${argument} ...]`,
    since,
    arity: -2,
    flags: ['denyoom', ...flags],
    keys,
    run({ args, client, heap }) {
      if (kind === 'shard' && client.transaction)
        throw new CommandError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client");
      requireRoomToFollow(heap, args);
      for (let i = 1; i < args.count; i++) {
        pubsub.subscribe(client, kind, args.at(i));
        confirm(client, subscribe.name, args.at(i));
      }
    },
  });

  const unsubscribe = command({
    name: `${prefix}unsubscribe`,
    summary: `Stop listening on ${subject}: those given, or all.`,
    syntax: `[${argument} [${argument} ...]]`,
    since,
    arity: -1,
    flags,
    keys,
    run({ args, client }) {
      const leave = (name: Slice): void => {
        pubsub.unsubscribe(client, kind, name);
        confirm(client, unsubscribe.name, name);
      };
      const own = pubsub.topics[kind].of(client);
      if (args.count > 1) for (let i = 1; i < args.count; i++) leave(args.at(i));
      else if (own.size === 0) confirm(client, unsubscribe.name, undefined);
      else for (const { key } of own) leave(key);
    },
  });

  return [subscribe, unsubscribe];
}
