import type { Feature } from '../../engine/engine.ts';
import { notifyKeyspaceEvents, publishKeyspaceEvents } from '../../engine/pubsub/keyspace-events.ts';
import { TOPIC_KINDS } from '../../engine/pubsub/pubsub.ts';
import { introspectionCommands } from './introspection.ts';
import { publishCommands } from './publish.ts';
import { subscribedModeGuard, subscriptionCommands } from './subscribe.ts';

export const pubsubCommands: Feature = {
  settings: [notifyKeyspaceEvents],
  install({ clientList, commands, config, connections, guards, info, keyspace, pubsub }) {
    const { subscribers, topics } = pubsub;
    commands.add('pubsub', [
      ...TOPIC_KINDS.flatMap((kind) => subscriptionCommands(pubsub, kind)),
      ...publishCommands(pubsub),
      ...introspectionCommands(pubsub),
    ]);
    connections.clientReset.listen(pubsub.forget);
    pubsub.audienceChanged.listen(() => guards.toggle('mode', subscribedModeGuard, subscribers.size > 0));
    publishKeyspaceEvents(keyspace.gate, pubsub, config.of(notifyKeyspaceEvents));
    clientList.addFields((client) => ({
      sub: topics.channel.of(client).size,
      psub: topics.pattern.of(client).size,
      ssub: topics.shard.of(client).size,
    }));
    info.add('Clients', () => ({ pubsub_clients: subscribers.size }));
    info.add('Stats', () => ({
      pubsub_channels: topics.channel.all.size,
      pubsub_patterns: topics.pattern.all.size,
      pubsubshard_channels: topics.shard.all.size,
    }));
  },
};
