import { Queue, Worker } from 'bullmq';
import { sha1Hex } from '../../src/runtime/node/hashes.ts';
import type { Case, Load, LoadCase, Target } from '../case.ts';
import { benchmark, fill, type LoadShape, padded, RANDOM } from '../load.ts';

const LOCKS = 100_000;
const JOBS = 10_000;
/** V8 goes on compiling until the job IDs have passed 32,767, where their encoding changes. */
const WARMING_ROUNDS = 5;
const JOBS_IN_FLIGHT = 50;

/** How a lock is released: only by whoever holds it. */
const COMPARE_AND_DELETE = `if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) else return 0 end`;

/** Recursion, floating point and a table: a Fibonacci number, part of the Mandelbrot set, and a sieve of primes. */
const COMPUTE = `
local function fibonacci(n) if n < 2 then return n end return fibonacci(n - 1) + fibonacci(n - 2) end
local steps = 0
for row = -10, 10 do
  for column = -20, 10 do
    local x, y, n = 0, 0, 0
    while n < 50 and x * x + y * y < 4 do x, y, n = x * x - y * y + column / 10, 2 * x * y + row / 10, n + 1 end
    steps = steps + n
  end
end
local isPrime, primes = {}, 0
for i = 1, 10000 do isPrime[i] = true end
for i = 2, #isPrime do
  if isPrime[i] then
    primes = primes + 1
    for multiple = i * i, #isPrime, i do isPrime[multiple] = false end
  end
end
return {fibonacci(20), steps, primes}`;

function script(name: string, source: string, args: (string | number)[], shape: LoadShape): LoadCase {
  return {
    name,
    prepare: ({ connection }) => connection.call('SCRIPT', 'LOAD', source),
    load: benchmark(['EVALSHA', sha1Hex(source), ...args], shape),
  };
}

function takeLocks(target: Target): Promise<void> {
  return fill(target, LOCKS, (index) => ['SET', `lock:${padded(index)}`, 'token']);
}

/** One operation is one job added, taken and completed. */
async function addAndProcess({ server, scaled }: Target): Promise<Load> {
  const operations = scaled(JOBS);
  const connection = { host: '127.0.0.1', port: server.port };
  const queue = new Queue('bench', { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker('bench', async () => 'done', { connection, concurrency: JOBS_IN_FLIGHT });
  try {
    let added = 0;
    let completed = 0;
    const processed = new Promise<void>((resolve, reject) => {
      worker.on('completed', () => ++completed === operations && resolve()).on('error', reject);
    });
    const produce = async (): Promise<void> => {
      while (added < operations) await queue.add('job', { number: added++ });
    };
    await Promise.all([processed, ...Array.from({ length: JOBS_IN_FLIGHT }, produce)]);
    return { operations };
  } finally {
    await Promise.all([worker.close(), queue.close()]);
  }
}

const release = [1, `lock:${RANDOM}`, 'token'];

export const scriptCases: Case[] = [
  {
    ...script('script-unlock', COMPARE_AND_DELETE, release, { requests: 200_000, keyspace: LOCKS }),
    refill: takeLocks,
  },
  {
    ...script('script-unlock-p16', COMPARE_AND_DELETE, release, { requests: 400_000, keyspace: LOCKS, pipeline: 16 }),
    refill: takeLocks,
  },
  script('script-compute', COMPUTE, [0], { requests: 1000, connections: 4 }),
  {
    name: 'script-bullmq',
    async prepare(target) {
      for (let round = 0; round < WARMING_ROUNDS; round++) await addAndProcess(target);
    },
    load: addAndProcess,
  },
  { name: 'bullmq-fresh', series: [{ name: 'script-bullmq-fresh', load: addAndProcess }] },
];
