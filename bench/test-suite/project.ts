import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export type Runner = 'jest' | 'vitest';

/** What the tests' `ioredis` reaches: a module that takes its place, respite's preset, or else `REDIS_URL`. */
export interface Backend {
  readonly mock?: string;
  readonly hasPreset?: boolean;
}

export const FILE_COUNT = 20;
export const TESTS_PER_FILE = 10;

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Strings, a hash, a list, a sorted set, a transaction and a script: 14 commands, all of which ioredis-mock has. */
const TESTS = `
const redis = new Redis(process.env.REDIS_URL);
beforeEach(() => redis.flushall());
afterAll(() => redis.quit());

for (let n = 0; n < ${TESTS_PER_FILE}; n++)
  test('test ' + n, async () => {
    await redis.set('session', 'user:' + n, 'EX', 60);
    expect(await redis.get('session')).toBe('user:' + n);
    await redis.hset('user', 'name', 'Ada', 'visits', n);
    expect(await redis.hgetall('user')).toEqual({ name: 'Ada', visits: String(n) });
    await redis.rpush('jobs', 'a', 'b');
    expect(await redis.lpop('jobs')).toBe('a');
    await redis.zadd('ranks', 2, 'b', 1, 'a');
    expect(await redis.zrange('ranks', 0, -1)).toEqual(['a', 'b']);
    expect(await redis.multi().incr('count').expire('count', 60).exec()).toEqual([[null, 1], [null, 1]]);
    expect(await redis.eval("return redis.call('INCRBY', KEYS[1], ARGV[1])", 1, 'count', n)).toBe(n + 1);
  });
`;

/** Respite is copied, since a runner would transform a linked package as if it were the project's own code. */
export function installPackages(dir: string): void {
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(dir, 'node_modules/respite', name), { recursive: true });
  // ioredis-mock fails on ioredis 6, so all use 5. Linked, it would find the 6 that lies beside it in this checkout.
  const mock = join(dir, 'node_modules/ioredis-mock');
  cpSync(join(ROOT, 'node_modules/ioredis-mock'), mock, { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(mock, 'package.json'), 'utf8'));
  for (const name of ['ioredis', 'jest', 'vitest', ...Object.keys(dependencies)]) {
    const link = join(dir, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name === 'ioredis' ? 'ioredis5' : name), link, 'junction');
  }
}

/** Writes a suite, and returns Node's arguments to run it, a file at a time so that all may share one Redis. */
export function writeSuite(dir: string, runner: Runner, { mock, hasPreset }: Backend): string[] {
  const setUp = hasPreset ? [`respite/${runner}`] : [];
  const isJest = runner === 'jest';
  const mocking = isJest
    ? `jest.mock('ioredis', () => require('${mock}'));`
    : `vi.mock('ioredis', () => import('${mock}'));`;
  const importing = isJest ? "const Redis = require('ioredis');" : "import Redis from 'ioredis';";
  const config = isJest ? { transform: {}, setupFilesAfterEnv: setUp } : { test: { globals: true, setupFiles: setUp } };
  mkdirSync(dir);
  writeFileSync(join(dir, `${runner}.config.mjs`), `export default ${JSON.stringify(config)};`);
  for (let file = 0; file < FILE_COUNT; file++)
    writeFileSync(join(dir, `${file}.test.js`), [mock ? mocking : '', importing, TESTS].join('\n'));
  return isJest
    ? ['../node_modules/jest/bin/jest.js', '--runInBand']
    : ['../node_modules/vitest/vitest.mjs', 'run', '--no-file-parallelism'];
}
