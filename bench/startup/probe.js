// One measurement in a fresh process. It is plain JavaScript, so that no loader is timed.
import { setMaxListeners } from 'node:events';

const LEAK_CYCLES = 1000;
const CALLS = 1_000_000;
const FURTHER_SERVERS = 100;

async function time(work) {
  const [startMs, startCpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(startCpu);
  return { ms: performance.now() - startMs, cpuMs: (user + system) / 1000, result };
}

async function memoryKb() {
  for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 20)).then(gc);
  const { heapUsed, rss } = process.memoryUsage();
  return { heapKb: heapUsed / 1024, residentKb: rss / 1024 };
}

const STARTERS = {
  async respite() {
    const server = await (await import('respite')).createServer();
    await server.call('PING');
    return server;
  },
  async mock() {
    const client = new (await import('ioredis-mock')).default();
    await client.ping();
    return client;
  },
};

const PROBES = {
  first: (subject) => time(STARTERS[subject]),

  test: (subject) =>
    time(async () => {
      const started = await STARTERS[subject]();
      const call = subject === 'mock' ? (name, ...args) => started[name](...args) : started.call;
      for (let i = 0; i < 25; i++) {
        await call('set', `key:${i}`, 'value');
        await call('get', `key:${i}`);
        await call('expire', `key:${i}`, 100);
        await call('incr', 'counter');
        await call('hset', 'hash', `field:${i}`, 'value');
        await call('lpush', 'list', `item:${i}`);
        await call('sadd', 'set', `member:${i}`);
        await call('zadd', 'zset', i, `member:${i}`);
      }
      if ((await call('eval', "return redis.call('get', KEYS[1])", 1, 'key:1')) !== 'value')
        throw new Error('No value');
    }),

  async calls() {
    const server = await STARTERS.respite();
    const keys = Array.from({ length: 1000 }, (_, i) => `key:${i}`);
    for (const key of keys) await server.call('SET', key, key.padEnd(64, 'v'));
    const getAll = async () => {
      for (let i = 0; i < CALLS; i++) await server.call('GET', keys[i % keys.length]);
    };
    await getAll();
    return time(getAll);
  },

  async further(subject) {
    // Every instance of ioredis-mock listens to one shared emitter.
    setMaxListeners(0);
    const kept = [await STARTERS[subject]()];
    const before = await memoryKb();
    const { ms, cpuMs } = await time(async () => {
      while (kept.length <= FURTHER_SERVERS) kept.push(await STARTERS[subject]());
    });
    const residentKb = (await memoryKb()).residentKb - before.residentKb;
    return { ms: ms / FURTHER_SERVERS, cpuMs: cpuMs / FURTHER_SERVERS, kb: residentKb / (kept.length - 1) };
  },

  async leak() {
    const cycle = async () => {
      for (let done = 0; done < LEAK_CYCLES; done++) await (await STARTERS.respite()).close();
      return (await memoryKb()).heapKb;
    };
    // The first thousand leave compiled code behind.
    const beforeKb = await cycle();
    const kb = (await cycle()) - beforeKb;
    return { kb, handles: process.getActiveResourcesInfo().filter((kind) => kind !== 'Timeout').length };
  },

  async cluster() {
    const { startCluster } = await import('respite/testing');
    const { result, ...figures } = await time(() => startCluster({ masters: 3, replicas: 1 }));
    await result.close();
    return figures;
  },

  /** A whole test: start, write, crash, read from the successor, close. */
  async failover(kind) {
    const [{ startCluster, startSentinel }, { Cluster, Redis }] = [
      await import('respite/testing'),
      await import('ioredis'),
    ];
    return time(async () => {
      const all = await (kind === 'cluster' ? startCluster({ masters: 3, replicas: 1 }) : startSentinel());
      const client = all.name ? new Redis({ name: all.name, sentinels: all.addresses }) : new Cluster(all.addresses);
      await client.on('error', () => {}).set('key', 'kept');
      await (all.master ?? all.masterOf('key')).crash();
      await all.settled();
      if ((await client.get('key')) !== 'kept') throw new Error('The key was lost');
      client.disconnect();
      await all.close();
    });
  },
};

const { result, ...figures } = await PROBES[process.argv[2]](process.argv[3]);
process.stdout.write(JSON.stringify(figures), () => process.exit());
