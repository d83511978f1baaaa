import { execFileSync } from 'node:child_process';
import { arch, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startRedis } from '../../test/support/server-process.ts';
import { markdown } from '../markdown.ts';
import { medianOf } from '../percentile.ts';

type Figures = Partial<Record<'ms' | 'cpuMs' | 'kb' | 'handles', number>>;

const PROBE = fileURLToPath(new URL('probe.js', import.meta.url));
const COLUMNS = ['ms', 'cpuMs', 'kb', 'handles'] as const;

const probe =
  (...args: string[]) =>
  async (): Promise<Figures> =>
    JSON.parse(execFileSync(process.execPath, ['--expose-gc', PROBE, ...args], { encoding: 'utf8' }));

async function spawnRedis(): Promise<Figures> {
  const startMs = performance.now();
  const server = await startRedis();
  const ms = performance.now() - startMs;
  const kb = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)]));
  await server.stop();
  return { ms, kb };
}

const ROWS: [name: string, measure: () => Promise<Figures>][] = [
  ['respite: import, first server and PING', probe('first', 'respite')],
  ['ioredis-mock: import, first instance and PING', probe('first', 'mock')],
  ['respite: import, one server, 200 commands and a script', probe('test', 'respite')],
  ['ioredis-mock: the same', probe('test', 'mock')],
  ["respite: a million times await server.call('GET', key), once warm", probe('calls')],
  ['redis-server: spawned until ready', spawnRedis],
  ['respite: each further server (resident)', probe('further', 'respite')],
  ['ioredis-mock: each further instance (resident)', probe('further', 'mock')],
  ['respite: left by 1,000 starts and closes (heap)', probe('leak')],
  ['six-node cluster ready', probe('cluster')],
  ['cluster failover test, start to close', probe('failover', 'cluster')],
  ['Sentinel failover test, start to close', probe('failover', 'sentinel')],
];

const { values } = parseArgs({ options: { quick: { type: 'boolean' } } });
const rounds = values.quick ? 1 : 5;
console.log(
  `Node ${process.version}, ${cpus().length} ${arch()} cores. Medians of ${rounds}, each in a new process.\n`,
);
const table = [['', 'ms', 'CPU ms', 'KB', 'handles']];
for (const [name, measure] of ROWS) {
  const samples: Figures[] = [];
  while (samples.length < rounds) samples.push(await measure());
  table.push([name, ...COLUMNS.map((column) => medianOf(samples, column)?.toFixed(1) ?? '')]);
}
console.log(markdown(table));
