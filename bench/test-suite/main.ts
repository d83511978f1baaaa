// The CPU time of a whole test suite under Jest and Vitest, on respite, on ioredis-mock and on a running Redis.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { arch, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { RedisConnection } from '../../src/platform/redis-connection.ts';
import { readInfo } from '../../test/support/replies.ts';
import { startRedis } from '../../test/support/server-process.ts';
import { markdown } from '../markdown.ts';
import { medianOf } from '../percentile.ts';
import { cpuSecondsIn } from '../usage.ts';
import { type Backend, FILE_COUNT, installPackages, TESTS_PER_FILE, writeSuite } from './project.ts';

const BASELINE = 'ioredis-mock';
const BACKENDS: Record<string, Backend> = {
  [BASELINE]: { mock: 'ioredis-mock' },
  'respite/ioredis': { mock: 'respite/ioredis' },
  "respite's preset": { hasPreset: true },
  'a running Redis': {},
};

const { values } = parseArgs({ options: { quick: { type: 'boolean' } } });
const rounds = values.quick ? 1 : 3;
const root = mkdtempSync(join(tmpdir(), 'respite-suite-'));
const redis = await startRedis();
const connection = await RedisConnection.open({ host: '127.0.0.1', port: redis.port });
const redisSeconds = async (): Promise<number> => cpuSecondsIn(await readInfo(connection, 'cpu'));

/** Counts the runner, its workers and Redis. The last line of the shell's `times` is for all its children. */
async function cpuSecondsOf(cwd: string, args: string[]): Promise<number> {
  const env = { ...process.env, REDIS_URL: `redis://127.0.0.1:${redis.port}` };
  const before = await redisSeconds();
  const script = '"$@" >&2 && times';
  const { stdout } = await promisify(execFile)('sh', ['-c', script, 'sh', process.execPath, ...args], { cwd, env });
  const times = Array.from(stdout.matchAll(/(\d+)m([\d.]+)s/g), ([, minutes, rest]) => +minutes * 60 + +rest);
  return times[2] + times[3] + (await redisSeconds()) - before;
}

try {
  installPackages(root);
  const table = [['runner', 'tests use', 'CPU s', `over ${BASELINE}'s`]];
  for (const runner of ['jest', 'vitest'] as const) {
    const suites = Object.entries(BACKENDS).map(([name, backend], at) => {
      const dir = join(root, `${runner}-${at}`);
      return { name, dir, args: writeSuite(dir, runner, backend), samples: [] as { seconds: number }[] };
    });
    for (let round = 0; round < rounds; round++)
      for (const { name, dir, args, samples } of suites) {
        const seconds = await cpuSecondsOf(dir, args);
        console.error(`${runner}, ${name}: ${seconds.toFixed(1)} s`);
        samples.push({ seconds });
      }
    const medians = suites.map(({ samples }) => medianOf(samples, 'seconds') ?? Number.NaN);
    for (const [at, { name }] of suites.entries())
      table.push([runner, name, medians[at].toFixed(1), (medians[at] / medians[0]).toFixed(2)]);
  }
  const size = `${FILE_COUNT * TESTS_PER_FILE} tests in ${FILE_COUNT} files`;
  console.log(`${size}. Node ${process.version}, ${cpus().length} ${arch()} cores. Medians of ${rounds}.\n`);
  console.log(markdown(table));
} finally {
  connection.close();
  await redis.stop();
  rmSync(root, { recursive: true });
}
