import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { Table } from '../markdown.ts';
import { percentile } from '../percentile.ts';
import { CACHES, toolkit } from './contenders.ts';
import { compareRates, type Rate } from './rates.ts';

/** A header, then rows. */
/** redlock has no types. */
const Redlock: new (clients: Redis[]) => { lock(name: string, ttlMs: number): Promise<{ unlock(): Promise<void> }> } =
  createRequire(import.meta.url)('redlock');

const USER = {
  id: 42,
  name: 'Ada Lovelace',
  email: 'ada@example.com',
  roles: ['admin', 'author'],
  bio: 'x'.repeat(120),
};
const IDS = Array.from({ length: 100 }, (_, id) => String(id));
const LOAD_MS = 100;

function rateTable(title: string, names: string[], rates: Rate[]): Table {
  const [first] = rates;
  const rows = rates.map(({ perSecond, cpuUs }, index) => [
    names[index],
    `${perSecond.toFixed(0)} (${(perSecond / first.perSecond).toFixed(2)})`,
    `${cpuUs.toFixed(1)} (${(cpuUs / first.cpuUs).toFixed(2)})`,
  ]);
  return [[title, 'a second', 'client CPU µs each'], ...rows];
}

async function hits([url]: string[], scale: number): Promise<Table[]> {
  const caches = Object.values(CACHES).map((open) => open(url, async () => USER));
  const reads = caches.map((cache) => (index: number) => cache.get(IDS[index % IDS.length]));
  const tables = [
    rateTable('cache hits, 1 caller', Object.keys(CACHES), await compareRates(reads, 3000 * scale, 1)),
    rateTable('cache hits, 50 callers', Object.keys(CACHES), await compareRates(reads, 15_000 * scale, 50)),
  ];
  await Promise.all(caches.map((cache) => cache.close()));
  return tables;
}

/** Four instances that share only Redis stand for four processes. */
async function stampede([url]: string[]): Promise<Table[]> {
  const table = [['1,000 misses on 4 instances', 'source loads', `ms, with a load of ${LOAD_MS}`]];
  for (const [name, open] of Object.entries(CACHES)) {
    let loads = 0;
    const load = async (): Promise<unknown> => {
      loads++;
      return sleep(LOAD_MS, USER);
    };
    const caches = [1, 2, 3, 4].map(() => open(url, load));
    await Promise.all(caches.map((cache) => cache.get('warm')));
    loads = 0;
    const startMs = performance.now();
    await Promise.all(Array.from({ length: 1000 }, (_, index) => caches[index % 4].get('cold')));
    table.push([name, String(loads), (performance.now() - startMs).toFixed(0)]);
    await Promise.all(caches.map((cache) => cache.close()));
  }
  return [table];
}

async function locks(urls: string[], scale: number): Promise<Table[]> {
  const tables: Table[] = [];
  for (const nodeCount of [1, urls.length]) {
    const clients = urls.slice(0, nodeCount).map((url) => new Redis(url));
    const [theirs, ours] = [new Redlock(clients), toolkit.createLocks(clients, { timeoutMs: 10_000 })];
    const cycles = [
      async (index: number) => (await theirs.lock(`job:${index}`, 10_000)).unlock(),
      (index: number) => ours.withLock(`job:${index}`, { ttlMs: 10_000 }, () => {}),
    ];
    const rates = await compareRates(cycles, (2000 * scale) / nodeCount, 10);
    tables.push(rateTable(`lock cycles, 10 callers, nodes: ${nodeCount}`, ['redlock', 'respite/toolkit'], rates));
    for (const client of clients) client.disconnect();
  }
  return tables;
}

/** Jobs come at up to 500 a second, with delays of up to a second, from another connection than the worker's. */
async function queue([url]: string[], scale: number): Promise<Table[]> {
  const clients = [new Redis(url), new Redis(url)];
  const [producer, consumer] = clients.map((redis) => toolkit.createDelayQueue<number>(redis, { name: 'bench' }));
  const count = 3000 * scale;
  const lateness: number[] = [];
  const worker = consumer.consume((dueAt) => lateness.push(performance.now() - dueAt), { concurrency: 10 });
  for (let index = 0; index < count; index++) {
    const delayMs = (index * 337) % 1000;
    await Promise.all([producer.add(performance.now() + delayMs, { delayMs }), sleep(2)]);
  }
  while (lateness.length < count) await sleep(50);
  await worker.close();
  for (const client of clients) client.disconnect();
  const figures = [0.5, 0.99, 1].map((share) => percentile(lateness, share).toFixed(1));
  return [
    [
      ['lateness of delayed jobs', 'p50 ms', 'p99 ms', 'worst ms'],
      ['respite/toolkit', ...figures],
    ],
  ];
}

export const CASES: Record<string, (urls: string[], scale: number) => Promise<Table[]>> = {
  hits,
  stampede,
  locks,
  queue,
};
