import { createRequire } from 'node:module';
import { RedisSaver } from '@langchain/langgraph-checkpoint-redis';
import { RedisStore } from '@langchain/langgraph-checkpoint-redis/store';
import { FluentRedisVectorStore, Num, RedisVectorStore, Tag } from '@langchain/redis';
import { Repository, Schema } from 'redis-om';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../src/testing/index.ts';
import { createServer } from './support/embedded-server.ts';

/** The version of node-redis that these libraries ask for. */
const { createClient } = createRequire(createRequire(import.meta.url).resolve('redis-om'))('redis');

async function connected() {
  const server = await createServer();
  const client = await createClient({ url: server.url }).connect();
  onTestFinished(async () => {
    await client.quit();
    await server.close();
  });
  return client;
}

const embed = (text) => ['cat', 'dog', 'fish'].map((word) => 0.1 + Number(text.includes(word)));
const embeddings = { embedQuery: async (text) => embed(text), embedDocuments: async (texts) => texts.map(embed) };

test.each(['JSON', 'HASH'])('redis-om saves and searches entities as %s', async (dataStructure) => {
  const fields = {
    artist: { type: 'string' },
    title: { type: 'text', sortable: true },
    year: { type: 'number' },
    genres: { type: 'string[]' },
    isLive: { type: 'boolean' },
    studio: { type: 'point' },
  };
  const albums = new Repository(new Schema('album', fields, { dataStructure }), await connected());
  await albums.dropIndex();
  await albums.createIndex();
  const studio = { longitude: -0.17, latitude: 51.53 };
  await albums.save({
    artist: 'AC/DC',
    title: 'Running Wild',
    year: 1979,
    genres: ['hard rock'],
    isLive: true,
    studio,
  });
  await albums.save({ artist: 'Björk', title: 'Debut', year: 1993, genres: ['pop', 'house'], isLive: false });
  const titles = async (search) => (await search.return.all()).map(({ title }) => title);
  expect(await titles(albums.search().where('artist').eq('AC/DC').and('title').matches('run'))).toEqual([
    'Running Wild',
  ]);
  expect(await titles(albums.search().where('genres').contains('house').and('isLive').false())).toEqual(['Debut']);
  expect(await titles(albums.search().where('year').not.between(1990, 1999))).toEqual(['Running Wild']);
  expect(
    await titles(
      albums
        .search()
        .where('studio')
        .inRadius((circle) => circle.origin(0, 51.5).radius(20).km),
    ),
  ).toEqual(['Running Wild']);
  expect(await titles(albums.search().sortAscending('title'))).toEqual(['Debut', 'Running Wild']);
});

test("LangChain's vector stores find similar documents, with filters", async () => {
  const redisClient = await connected();
  const documents = [
    { pageContent: 'a cat', metadata: { kind: ['pet'], age: 3 } },
    { pageContent: 'a dog', metadata: { kind: ['pet'], age: 9 } },
    { pageContent: 'a cat fish', metadata: { kind: ['wild'], age: 1 } },
  ];
  const contents = (found) => found.map(({ pageContent }) => pageContent);
  const store = await RedisVectorStore.fromDocuments(documents, embeddings, { redisClient, indexName: 'plain' });
  expect(contents(await store.similaritySearch('cat', 2))).toEqual(['a cat', 'a cat fish']);
  expect(contents(await store.similaritySearch('cat', 2, '*wild*'))).toEqual(['a cat fish']);
  await store.delete({ deleteAll: true });
  expect(await redisClient.dbSize()).toBe(0);

  const customSchema = [
    { name: 'kind', type: 'tag' },
    { name: 'age', type: 'numeric' },
  ];
  const fluent = await FluentRedisVectorStore.fromDocuments(documents, embeddings, {
    redisClient,
    indexName: 'fluent',
    customSchema,
  });
  expect(contents(await fluent.similaritySearch('cat', 2, Tag('kind').eq('pet').and(Num('age').gt(5))))).toEqual([
    'a dog',
  ]);
});

test('LangGraph keeps, lists and deletes checkpoints', async () => {
  const saver = new RedisSaver(await connected());
  const thread = { configurable: { thread_id: '3f2b-77aa', checkpoint_ns: '' } };
  for (const step of [1, 2]) {
    const checkpoint = {
      v: 4,
      id: `id-${step}`,
      ts: new Date().toISOString(),
      channel_values: { step },
      channel_versions: { step },
      versions_seen: {},
    };
    const saved = await saver.put(thread, checkpoint, { source: 'loop', step, parents: {} }, { step });
    await saver.putWrites(saved, [['messages', `write ${step}`]], 'task');
  }
  expect(await saver.getTuple(thread)).toMatchObject({
    checkpoint: { id: 'id-2' },
    pendingWrites: [['task', 'messages', 'write 2']],
  });
  const listed = [];
  for await (const { checkpoint } of saver.list(thread, { filter: { source: 'loop', step: 1 } }))
    listed.push(checkpoint.id);
  expect(listed).toEqual(['id-1']);
  await saver.deleteThread('3f2b-77aa');
  expect(await saver.getTuple(thread)).toBeUndefined();
});

test("LangGraph's store finds memories by name and by meaning", async () => {
  const store = new RedisStore(await connected(), { index: { dims: 3, embed: embeddings, fields: ['text'] } });
  await store.setup();
  await store.put(['users', 'ada'], 'pet-1', { text: 'likes her dog' });
  await store.put(['users', 'ada'], 'pet-2', { text: 'feeds a fish' });
  expect(await store.get(['users', 'ada'], 'pet-1')).toMatchObject({ value: { text: 'likes her dog' } });
  expect(await store.search(['users'], { query: 'fish', limit: 1 })).toMatchObject([{ key: 'pet-2' }]);
  expect(await store.listNamespaces()).toEqual([['users', 'ada']]);
});

test('a replica gets the indexes, by its first sync and from then on', async () => {
  await using master = await createServer({ config: { 'repl-diskless-sync-delay': 0 } });
  await using replica = await createServer();
  await master.call('FT.CREATE', 'early', 'SCHEMA', 't', 'TEXT');
  await master.call('HSET', 'a', 't', 'fox');
  await replica.call('REPLICAOF', '127.0.0.1', master.port);
  await expect.poll(() => replica.call('DBSIZE').catch(() => 0), { timeout: 30_000 }).toBe(1);
  await master.call('FT.CREATE', 'late', 'SCHEMA', 't', 'TEXT');
  await master.call('HSET', 'b', 't', 'fox');
  await master.call('WAIT', 1, 30_000);
  for (const index of ['early', 'late'])
    expect(await replica.call('FT.SEARCH', index, 'fox', 'LIMIT', 0, 0)).toEqual([2]);
});

test('in a cluster, only the node that has all keys of an index answers for it', { timeout: 120_000 }, async () => {
  await using cluster = await startCluster({ masters: 3 });
  const owner = cluster.masterOf('{shop}');
  const other = cluster.masters.find((node) => node !== owner);
  for (const node of [owner, other]) {
    await node.call('FT.CREATE', 'spread', 'SCHEMA', 't', 'TEXT');
    await node.call('FT.CREATE', 'pinned', 'PREFIX', 1, '{shop}:', 'SCHEMA', 't', 'TEXT');
  }
  await owner.call('HSET', '{shop}:1', 't', 'fox');
  expect(await owner.call('FT.SEARCH', 'pinned', 'fox', 'NOCONTENT')).toEqual([1, '{shop}:1']);
  await expect(owner.call('FT.SEARCH', 'spread', 'fox')).rejects.toThrow('hash tag');
  await expect(other.call('FT.AGGREGATE', 'pinned', 'fox')).rejects.toThrow('hash tag');
});
