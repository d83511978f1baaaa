import type { Client } from '../client.ts';
import type { Argument, Draw } from '../draw.ts';
import type { Family, Generate, Generator, Words } from '../family.ts';
import { at, each, group, note, type Shape, typeOnly, unordered } from '../shape.ts';

const channel = (d: Draw): Argument => d.oneOf('news', 'news.art', 'sport', 'a\0b');
const pattern = (d: Draw): Argument => d.oneOf('news*', 'n?ws', '[ns][ep]*', 'sport');
const channels: Generate = (d) => d.some(3, () => channel(d));
const patterns: Generate = (d) => d.some(2, () => pattern(d));

/** Runs on the subscriber's connection. Leaving everything confirms the channels in any order. */
function asSubscriber(args: Generate): Generator {
  async function probe(client: Client, words: Words): Promise<Shape> {
    const frames = await client.listen('subscriber', words);
    if (words.length > 1) return frames;
    const names = unordered(group(frames.items.map(({ items }) => items[1] ?? note(''))));
    return group([each(at(1, typeOnly))(frames), names]);
  }
  return { args, probe };
}

/** Patterns that match the same channel are served in any order. */
async function publishAndReceive(client: Client, words: Words): Promise<Shape> {
  return group([await client.send(...words), unordered(await client.listen('subscriber'))]);
}

const publishing: Generator = { weight: 3, args: (d) => [channel(d), d.text()], probe: publishAndReceive };

export const pubsub: Family = {
  subscribe: asSubscriber(channels),
  ssubscribe: asSubscriber(channels),
  psubscribe: asSubscriber(patterns),
  unsubscribe: asSubscriber((d) => [d.oneOf(channels(d), [])]),
  sunsubscribe: asSubscriber((d) => [d.oneOf(channels(d), [])]),
  punsubscribe: asSubscriber((d) => [d.oneOf(patterns(d), [])]),
  publish: publishing,
  spublish: publishing,
  'pubsub|channels': { args: (d) => [d.maybe(pattern(d))], view: unordered },
  'pubsub|shardchannels': { args: (d) => [d.maybe(pattern(d))], view: unordered },
  'pubsub|numsub': channels,
  'pubsub|shardnumsub': channels,
  'pubsub|numpat': () => [],
  'pubsub|help': { weight: 0.1, args: () => [], view: typeOnly },
};
