import type { Client } from '../client.ts';
import { DATABASES, fixed } from '../draw.ts';
import type { Family, Generate, Generator, Words } from '../family.ts';
import { onNewConnection } from '../probes.ts';
import { at, each, type Shape, seconds, typeOnly, unorderedPairs, type View } from '../shape.ts';

const none: Generate = () => [];
const ownAnswer: Generator = { weight: 0.3, args: none, view: typeOnly };
const commandName: Generate = (d) => [d.mostly(d.command()[0], 'nothing')];
const SETTINGS = ['hash-max-listpack-entries', 'zset-max-ziplist-entries', 'hash-max-ziplist-value'];

function firstItems(count: number): View {
  return (shape) => ({ ...shape, items: shape.items.slice(0, count) });
}

/** The average time to live is an estimate. What follows it is not in 7.0. */
const keyCounts: View = (shape) => ({ ...shape, text: shape.text.replace(/,avg_ttl.*/g, '') });

/** 7.0 digests a score by its 17 digits, so there the sorted sets, which have been read in full by then, go first. */
async function digest(client: Client, words: Words): Promise<Shape> {
  for (let db = 0; db < DATABASES && !client.modern; db++) {
    await client.send('SELECT', String(db));
    await client.send('DEL', ...(await client.keysOfType('zset')));
  }
  return client.send(...words);
}

export const server: Family = {
  debug: { weight: 0.1, args: () => [fixed('DIGEST')], probe: digest },
  info: { args: () => [fixed('keyspace')], view: (reply, words) => (words.length > 1 ? keyCounts : typeOnly)(reply) },
  time: { args: none, view: (reply) => at(0, seconds)(at(1, typeOnly)(reply)) },
  lolwut: ownAnswer,
  monitor: { args: none, probe: onNewConnection([], []), view: firstItems(1) },
  'config|get': {
    args: (d) => d.some(2, () => d.oneOf(...SETTINGS, 'databases', 'maxmemory-polic?', 'nothing')),
    view: unorderedPairs,
  },
  'config|set': (d) => d.some(2, () => [d.mostly(d.pick(SETTINGS), 'databases', 'nothing'), d.oneOf(0, 3, 128)]),
  'config|resetstat': none,
  'config|rewrite': none,
  'config|help': ownAnswer,
  'command|count': ownAnswer,
  'command|list': {
    args: (d) => ['FILTERBY', 'PATTERN', commandName(d)],
    view: (reply, words) => (words.length > 2 ? reply : typeOnly(reply)),
  },
  'command|info': {
    weight: 3,
    args: commandName,
    // Up to the ACL categories. Tips and key specifications hold prose.
    view: (reply, words) => (words.length > 2 ? each(firstItems(7)) : typeOnly)(reply),
    legacyView: each((row) => at(2, typeOnly)(firstItems(6)(row))),
  },
  'command|docs': { args: commandName, view: (reply, words) => (words.length > 2 ? firstItems(1) : typeOnly)(reply) },
  'command|getkeys': { weight: 3, args: (d) => d.command() },
  'command|getkeysandflags': { weight: 3, args: (d) => d.command(), legacyView: each(firstItems(1)) },
  'command|help': ownAnswer,
  'slowlog|get': (d) => [d.maybe(d.count())],
  'slowlog|len': none,
  'slowlog|reset': none,
  'slowlog|help': ownAnswer,
  'latency|latest': none,
  'latency|history': () => ['command'],
  'latency|graph': () => ['command'],
  'latency|reset': (d) => [d.maybe('command')],
  'latency|histogram': { args: commandName, view: typeOnly },
  'latency|doctor': ownAnswer,
  'latency|help': ownAnswer,
  'memory|usage': { args: (d) => [d.key(), d.maybe('SAMPLES', d.count())], view: typeOnly },
  'memory|purge': { weight: 0.3, args: none },
  'memory|stats': ownAnswer,
  'memory|doctor': ownAnswer,
  'memory|malloc-stats': ownAnswer,
  'memory|help': ownAnswer,
  'module|list': ownAnswer,
  'module|help': ownAnswer,
};
