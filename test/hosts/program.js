// One program for every host. It uses nothing but the package and the web's globals, and returns what it saw.
import { createServer } from 'respite';
import { startCluster, startSentinel } from 'respite/testing';
import { createCache, createDelayQueue, createLocks, findBigKeys } from 'respite/toolkit';

const ALL_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const LIBRARY = "#!lua name=lib\nredis.register_function('twice', function(_, args) return args[1] * 2 end)";

async function until(isTrue) {
  while (!(await isTrue())) await new Promise((resolve) => setTimeout(resolve, 10));
}

async function converse(stream, request) {
  let reply = '';
  stream.write(request);
  for await (const bytes of stream) reply += new TextDecoder().decode(bytes);
  return reply;
}

/** What works wherever the server runs. */
export async function commands(options) {
  const server = await createServer(options);
  const { call } = server;
  const seen = {};
  await call('SET', 'grüße', '你好');
  await call('SET', 'bytes', ALL_BYTES);
  await call('ZADD', 'board', 1.5, 'a', 2, 'b');
  await call('RPUSH', 'ids', 2, 1);
  await call('HSET', 'item:1', 'name', 'one');
  await call('RESTORE', 'copy', 0, await server.callBuffer('DUMP', 'board'));
  await call('FUNCTION', 'LOAD', LIBRARY);
  seen.deferred = [await call('BF.ADD', 'filter', 'a'), await call('PFADD', 'visitors', 'a')];
  seen.text = await call('GET', 'grüße');
  seen.keepsBytes = (await server.callBuffer('GET', 'bytes')).join() === ALL_BYTES.join();
  seen.copy = await call('ZRANGE', 'copy', 0, -1, 'WITHSCORES');
  seen.sorted = await call('SORT', 'ids', 'GET', 'item:*->name');
  seen.bigInteger = String(await call('INCRBY', 'big', 2n ** 62n));
  seen.script = await call(
    'EVAL',
    'return {redis.sha1hex(""), cjson.encode({redis.call("GET", KEYS[1])})}',
    1,
    'grüße',
  );
  seen.error = await call('INCR', 'board').catch(({ code, message }) => [code, message.split(' ')[0]]);

  seen.messages = [];
  const subscription = await server.psubscribe('news.*', (...message) => seen.messages.push(message));
  await call('PUBLISH', 'news.día', 'première');
  await until(() => seen.messages.length > 0);
  subscription.unsubscribe();
  await until(async () => (await call('PUBSUB', 'NUMPAT')) === 0);

  await call('ACL', 'SETUSER', 'ann', 'on', '>secret', '+get', '~*');
  seen.stream = await converse(server.connect(), 'AUTH ann secret\r\nGET big\r\nQUIT\r\n');
  await call('SAVE');
  seen.files = (await server.files()).map(({ name }) => name).filter((name) => /^dump|manifest$/.test(name));
  await call('SET', 'last', 'word');
  seen.rival = await createServer(options).catch(({ code }) => code);
  await server.close();

  const again = await createServer(options);
  seen.kept = [await again.call('GET', 'last'), await again.call('FCALL', 'twice', 0, 21)];
  await again.close();
  seen.afterClose = await again.call('PING').catch(({ code }) => code);
  return seen;
}

/** What needs the server on the caller's own thread. */
export async function controls() {
  const server = await createServer({ clock: 'frozen' });
  const seen = {};
  await server.call('SET', 'session', 'x', 'EX', 60);
  const checkpoint = await server.checkpoint();
  server.clock.advance(61_000);
  seen.expired = await server.call('GET', 'session');
  await server.restore(checkpoint);
  seen.restoredTtl = await server.call('TTL', 'session');
  server.faults.fail('GET', { error: 'LOADING later', times: 1 });
  seen.faults = await converse(server.connect(), 'GET session\r\nGET session\r\nQUIT\r\n');
  await server.close();
  return seen;
}

export async function topologies() {
  const seen = {};
  const cluster = await startCluster({ masters: 3, replicas: 1 });
  const first = cluster.masterOf('key');
  await first.call('SET', 'key', 'before');
  await first.call('WAIT', 1, 0);
  await first.crash();
  seen.filesWhileDown = (await first.files()).some(({ name }) => name === 'nodes.conf');
  await cluster.settled(50_000);
  seen.afterCrash = await cluster.masterOf('key').call('GET', 'key');
  await first.restart();
  await cluster.settled(50_000);
  seen.restartedAs = first.role;
  await cluster.close();

  const group = await startSentinel({ replicas: 1 });
  const { master } = group;
  await master.call('SET', 'key', 'replicated');
  await master.call('WAIT', 1, 0);
  master.partition();
  await group.settled(50_000);
  seen.afterPartition = [group.master !== master, await group.master.call('GET', 'key')];
  await group.close();
  return seen;
}

export async function toolkit() {
  const server = await createServer();
  const seen = { loads: 0 };
  const load = () => ({ bytes: ALL_BYTES, count: ++seen.loads });
  const cache = createCache(server, { name: 'c', ttlMs: 60_000, load, bloom: { ids: () => ['é'], expectedIds: 10 } });
  await Promise.all([cache.get('é'), cache.get('é')]);
  seen.keepsBytes = (await cache.get('é')).bytes.join() === ALL_BYTES.join();
  await until(() => server.call('EXISTS', 'bloom:{c}:live'));
  seen.filtered = (await cache.get('absent')) === undefined;
  await cache.close();

  const locks = createLocks(server);
  seen.lock = await locks.withLock('é', {}, async () => [
    await server.call('KEYS', 'lock:*'),
    await locks.acquire('é', { waitMs: 20 }).catch(({ name }) => name),
    await locks.acquire('é', { waitMs: Infinity, signal: AbortSignal.timeout(20) }).catch(({ name }) => name),
    await locks.acquire('é', { ttlMs: 'long' }).catch(({ message }) => message.split(', ').at(-1)),
  ]);

  const queue = createDelayQueue(server, { name: 'q' });
  await queue.add('payload', { delayMs: 5 });
  const worker = queue.consume((payload) => Object.assign(seen, { payload }));
  await until(() => seen.payload);
  await worker.close();

  await server.call('MSET', 'big:é', 'x'.repeat(9000), Uint8Array.of(98, 105, 103, 255), 'x'.repeat(5000));
  const [text, bytes] = await findBigKeys(server, { match: 'big*', minBytes: 4000 });
  seen.bigKeys = [text.key, [...bytes.key]];
  await server.close();
  return seen;
}

export async function everything(dir) {
  return {
    commands: await commands({ dir }),
    controls: await controls(),
    topologies: await topologies(),
    toolkit: await toolkit(),
  };
}
