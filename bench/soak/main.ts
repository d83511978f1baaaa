import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { RedisConnection } from '../../src/platform/redis-connection.ts';
import { plain, readInfo } from '../../test/support/replies.ts';
import { startRespite } from '../../test/support/server-process.ts';
import { Load } from './load.ts';

const USAGE = `Usage: npm run bench:soak -- [options]

Runs a mixed load on a master and its replica, with expiry, eviction, AOF rewrites and clients that come and go.
It fails if their memory grows after the first third of the time, or if their data differs at the end.

  --minutes N  How long (default: 30). It takes about five to fill the memory
  --rate N     Commands a second (default: 4000)`;

const SHARED_ARGS = '--enable-debug-command local --appendonly yes --auto-aof-rewrite-min-size 16mb'.split(' ');
const MASTER_ARGS = [
  '--maxmemory 48mb --maxmemory-policy allkeys-lru --notify-keyspace-events Exe --tracking-table-max-keys 200',
  '--repl-diskless-sync-delay 0 --repl-backlog-size 4mb',
].flatMap((line) => line.split(' '));
const FIGURES = { resident: 'used_memory_rss', heap: 'used_memory_heap', used: 'used_memory' };
const COLUMNS = ['master', 'replica'].flatMap((role) => Object.keys(FIGURES).map((figure) => `${role} ${figure}`));
const COUNTERS =
  'total_connections_received expired_keys expired_subkeys evicted_keys aof_rewrites sync_full sync_partial_ok';
const ROWS = 15;
const SAMPLES_PER_ROW = 40;
const MB = 2 ** 20;
/** The last third of the rows may exceed the middle third by this share, and this much besides. */
const TOLERATED_GROWTH = 0.05;
const TOLERATED_GROWTH_MB = 2;
const CATCH_UP_MS = 300_000;

async function readMegabytes(connection: RedisConnection): Promise<number[]> {
  const info = await readInfo(connection, 'memory');
  return Object.values(FIGURES).map((field) => Number(info[field]) / MB);
}

/** Of each column. */
function means(rows: number[][]): number[] {
  return COLUMNS.map((_, column) => rows.reduce((sum, row) => sum + row[column], 0) / rows.length);
}

function printRow(label: string, cells: string[]): void {
  console.log(`| ${[label.padEnd(6), ...cells.map((cell, at) => cell.padStart(COLUMNS[at].length))].join(' | ')} |`);
}

/** Prints the mean megabytes of each interval, and returns them. */
async function watch(servers: RedisConnection[], durationMs: number): Promise<number[][]> {
  printRow('minute', COLUMNS);
  printRow(
    '------',
    COLUMNS.map((title) => '-'.repeat(title.length)),
  );
  const startMs = performance.now();
  const rows: number[][] = [];
  for (let row = 1; row <= ROWS; row++) {
    const endMs = (durationMs * row) / ROWS;
    const samples: number[][] = [];
    do {
      await sleep(durationMs / ROWS / SAMPLES_PER_ROW);
      samples.push((await Promise.all(servers.map(readMegabytes))).flat());
    } while (performance.now() - startMs < endMs);
    rows.push(means(samples));
    printRow(
      (endMs / 60_000).toFixed(1),
      means(samples).map((mb) => mb.toFixed(1)),
    );
  }
  return rows;
}

/** The columns that have grown. */
function findGrowth(rows: number[][]): string[] {
  const [middle, last] = [means(rows.slice(ROWS / 3, (2 * ROWS) / 3)), means(rows.slice((2 * ROWS) / 3))];
  return COLUMNS.filter((_, at) => !(last[at] <= middle[at] * (1 + TOLERATED_GROWTH) + TOLERATED_GROWTH_MB));
}

async function finalDigests(master: RedisConnection, replica: RedisConnection): Promise<string[]> {
  await master.call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
  await master.call('CONFIG', 'SET', 'maxmemory', 0);
  await master.call('SET', 'the end', 'has come');
  if (plain(await master.call('WAIT', 1, CATCH_UP_MS)) !== 1) throw new Error('The replica never caught up.');
  return Promise.all([master, replica].map(async (server) => `${plain(await server.call('DEBUG', 'DIGEST'))}`));
}

async function soak(durationMs: number, commandsPerSecond: number): Promise<void> {
  const master = await startRespite({ args: [...SHARED_ARGS, ...MASTER_ARGS] });
  const replica = await startRespite({ args: [...SHARED_ARGS, '--replicaof', '127.0.0.1', `${master.port}`] });
  try {
    const servers = await Promise.all([master.connect(), replica.connect()]);
    const load = new Load(master, commandsPerSecond);
    const [rows] = await Promise.all([watch(servers, durationMs), load.run(durationMs)]);
    const info = await readInfo(servers[0]);
    const counts = COUNTERS.split(' ').map((name) => `${name} ${info[name]}`);
    console.log(`\nFigures are mean MB. Commands ${load.commandCount}, ${counts.join(', ')}.`);
    const digests = await finalDigests(...servers);
    console.log(`Digests: ${digests.join(' and ')}.`);
    if (digests[0] !== digests[1]) throw new Error('The replica differs from its master.');
    const grown = findGrowth(rows);
    if (grown.length > 0) throw new Error(`Memory has grown: ${grown.join(', ')}.`);
    console.log('Memory is flat, and the replica has the data of its master.');
  } catch (error) {
    console.error(`${master.log.slice(-2000)}\n${replica.log.slice(-2000)}`);
    throw error;
  } finally {
    await Promise.all([master.stop('SIGKILL'), replica.stop('SIGKILL')]);
  }
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      minutes: { type: 'string', default: '30' },
      rate: { type: 'string', default: '4000' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) return console.log(USAGE);
  const [minutes, rate] = [values.minutes, values.rate].map(Number);
  if (!(minutes > 0 && rate > 0)) throw new Error(`--minutes and --rate take positive numbers.\n\n${USAGE}`);
  await soak(minutes * 60_000, rate);
}

// An exit, unlike death by signal, takes the running servers with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
