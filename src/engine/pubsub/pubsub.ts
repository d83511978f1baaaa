import { Signal } from '../../keyspace/signal.ts';
import { matchesGlob } from '../../protocol/glob.ts';
import { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../protocol/slice.ts';
import type { Hasher } from '../../structures/hash-table/hasher.ts';
import type { Client } from '../clients/client.ts';
import type { HeapBudget } from '../memory/heap-budget.ts';
import { type Topic, Topics } from './topics.ts';

export const TOPIC_KINDS = ['channel', 'pattern', 'shard'] as const;

export type TopicKind = (typeof TOPIC_KINDS)[number];

const MESSAGE = Slice.of('message');
const PATTERN_MESSAGE = Slice.of('pmessage');
const SHARD_MESSAGE = Slice.of('smessage');
const KEPT_BUFFER_BYTES = 64 * 1024;
/** Output limits are checked when a turn ends, and sooner for a client that is sent more than this within it. */
const UNCHECKED_BYTES = 64 * 1024;

/** Who subscribes to what, and the delivery of messages to them. */
export class PubSub {
  readonly topics: Readonly<Record<TopicKind, Topics>>;
  /** The clients that have any subscription. */
  readonly subscribers = new Set<Client>();
  /** The first subscriber has come, or the last has gone. */
  readonly audienceChanged = new Signal();
  /** A shard channel's subscribers were sent so many bytes in all. */
  readonly shardDelivered = new Signal<Slice, number>();
  /** Carries clients' messages to other servers, in place of replication. */
  relay: ((kind: 'channel' | 'shard', channel: Slice, message: Slice) => void) | undefined = undefined;
  /** A message is encoded here once, and copied to each subscriber. */
  readonly #encoded = new Reply();

  constructor(hasher: Hasher, heap: HeapBudget) {
    this.topics = {
      channel: new Topics(hasher, heap),
      pattern: new Topics(hasher, heap),
      shard: new Topics(hasher, heap),
    };
  }

  subscribe(client: Client, kind: TopicKind, name: Slice): void {
    if (!this.topics[kind].add(client, name) || ++client.subscriptionCount > 1) return;
    this.subscribers.add(client);
    if (this.subscribers.size === 1) this.audienceChanged.emit();
  }

  unsubscribe(client: Client, kind: TopicKind, name: Slice): void {
    if (!this.topics[kind].remove(client, name) || --client.subscriptionCount > 0) return;
    this.subscribers.delete(client);
    if (this.subscribers.size === 0) this.audienceChanged.emit();
  }

  /** Ends all of a client's subscriptions without telling it. */
  readonly forget = (client: Client): void => {
    for (const kind of TOPIC_KINDS)
      for (const { key } of this.topics[kind].of(client)) this.unsubscribe(client, kind, key);
  };

  /** Returns how many subscriptions received the message. */
  publish(channel: Slice, message: Slice): number {
    let receivers = this.#deliver(this.topics.channel.find(channel), MESSAGE, channel, message);
    for (const pattern of this.topics.pattern.all) {
      // Unlike in KEYS, a star does not match an empty name.
      const matches = channel.length === 0 ? pattern.key.length === 0 : matchesGlob(pattern.key, channel);
      if (matches) receivers += this.#deliver(pattern, PATTERN_MESSAGE, channel, message);
    }
    return receivers;
  }

  publishToShard(channel: Slice, message: Slice): number {
    return this.#deliver(this.topics.shard.find(channel), SHARD_MESSAGE, channel, message);
  }

  #deliver(topic: Topic | undefined, type: Slice, channel: Slice, message: Slice): number {
    if (!topic) return 0;
    const encoded = this.#encoded;
    const receivers = topic.memberCount;
    encoded.array(type === PATTERN_MESSAGE ? 4 : 3);
    encoded.bulk(type);
    if (type === PATTERN_MESSAGE) encoded.bulk(topic.key);
    encoded.bulk(channel);
    encoded.bulk(message);
    const frame = encoded.buffer.contents().toBuffer();
    for (const client of topic.members) {
      const reply = client.outOfBand();
      reply.encodedPush(frame);
      if (reply.position > UNCHECKED_BYTES && !client.isRunning) client.connection?.enforceOutputLimit();
    }
    if (type === SHARD_MESSAGE) this.shardDelivered.emit(channel, receivers * frame.length);
    encoded.rewind(0);
    if (encoded.buffer.capacity > KEPT_BUFFER_BYTES) encoded.buffer.release();
    return receivers;
  }
}
