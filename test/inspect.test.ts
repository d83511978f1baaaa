import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DumpSource } from '../src/cli/inspect/dump-source.ts';
import { describeWithRedis } from './support/interop.ts';
import { scratchDirectory } from './support/scratch-directory.ts';
import { freePort, RESPITE, type ServerProcess, startRedis, startRespite } from './support/server-process.ts';

const SHARED_DUMPS = fileURLToPath(new URL('../../shared/data/rdb', import.meta.url));
/** Each name as it is stored, in latin1, and as it is shown. */
const ODD_NAMES = {
  '<script>alert("x")</script>:1': '<script>alert("x")</script>:1',
  '=SUM(1,2):1': '=SUM(1,2):1',
  'a\r\n\x1b[2J\\': 'a\\r\\n\\x1b[2J\\\\',
  '\xff\x00': '\\xff\\x00',
  'caf\xc3\xa9\xe2\x80\xae': 'café\\xe2\\x80\\xae',
  ['n'.repeat(5000)]: `${'n'.repeat(1024)}…`,
};

function inspect(args: string[], env = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(
      RESPITE[0],
      [RESPITE[1], 'inspect', ...args],
      { env: { ...process.env, ...env }, timeout: 50_000 },
      (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

async function reportOn(...args: string[]) {
  const { stdout, ...rest } = await inspect([...args, '-f', 'json']);
  expect(rest).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}

async function expectFailure(args: string[], cause: string | RegExp) {
  const result = await inspect(args);
  expect(result).toMatchObject({ status: 1, stdout: '' });
  expect(result.stderr).toMatch(cause);
  expect(result.stderr).not.toMatch(/secret|\n +at /);
}

async function fill(server: ServerProcess) {
  const connection = await server.connect();
  const numbers = (count: number) => Array.from({ length: count }, (_, n) => n);
  const commands = [
    ['AUTH', 'secret'],
    ...numbers(600).map((n) => ['SET', `session:${n}`, 'v'.repeat(100), 'EX', 3605]),
    ...numbers(300).map((n) => ['HSET', `user:${n}`, 'name', 'Ada', 'age', n]),
    ['SET', 'edge:string', 'x'.repeat(10_240)],
    ['RPUSH', 'edge:list', ...numbers(5000)],
    ['SADD', 'edge:intset', 1, 2, 3],
    ['SET', 'big:string', 'x'.repeat(10_241), 'PXAT', 2n ** 62n],
    ['RPUSH', 'big:list', ...numbers(5001)],
    ['SADD', 'big:set', ...numbers(5002)],
    ['ZADD', 'big:zset', ...numbers(5003).flatMap((n) => [n, `m${n}`])],
    ['HSET', 'big:hash', ...numbers(5004).flatMap((n) => [`f${n}`, n])],
    ...numbers(5005).map((n) => ['XADD', 'big:stream', '*', 'n', n]),
    ['SELECT', 3],
    ...Object.keys(ODD_NAMES).map((name) => ['SET', Buffer.from(name, 'latin1'), 'x'.repeat(20_000)]),
  ];
  await Promise.all(commands.map((command) => connection.call(...command)));
  return connection;
}

function expectWholeReport(report) {
  const lengths = (db: number) =>
    Object.fromEntries(report.bigKeys.largest.filter((key) => key.db === db).map((key) => [key.name, key.length]));
  const keysBy = (rows, field: string) => Object.fromEntries(rows.map((row) => [row[field], row.keys]));
  expect(report).toMatchObject({ keys: 915, bigKeys: { count: 12 }, expiry: { keys: 601, later: 1 } });
  expect(lengths(0)).toEqual({
    'big:string': 10_241,
    'big:list': 5001,
    'big:set': 5002,
    'big:zset': 5003,
    'big:hash': 5004,
    'big:stream': 5005,
  });
  expect(Object.keys(lengths(3)).sort()).toEqual(Object.values(ODD_NAMES).sort());
  expect(keysBy(report.databases, 'db')).toEqual({ 0: 909, 3: 6 });
  expect(keysBy(report.types, 'type')).toEqual({ string: 608, hash: 301, list: 2, set: 2, zset: 1, stream: 1 });
  expect(keysBy(report.prefixes.largest, 'prefix')).toMatchObject({ 'session:': 600, 'user:': 300, 'big:': 6, '': 4 });
  expect(report.expiry.avalanches.map(({ keys }) => keys)).toEqual([600]);
}

describe('a live respite', () => {
  let server: ServerProcess;
  let url: string;
  beforeAll(async () => {
    server = await startRespite({ args: ['--requirepass', 'secret'] });
    url = `redis://:secret@127.0.0.1:${server.port}`;
    await (await fill(server)).call('ACL', 'SETUSER', 'blind', 'on', '>secret', '~*', '+@all', '-scan');
  });
  afterAll(() => server.stop());

  test('is reported whole, and its password is not', async () => {
    const report = await reportOn(url);
    expectWholeReport(report);
    expect(report.source).toBe(`redis://127.0.0.1:${server.port}`);
  });

  test('options choose the database, the thresholds and the length of the lists', async () => {
    const report = await reportOn(`${url}/0`, '--big-string', '1MB', '--big-elements', '5002', '--top', '2');
    expect(report).toMatchObject({ keys: 909, bigKeys: { count: 3, largest: { length: 2 } } });
    const { largest, others } = report.prefixes;
    expect(largest[0].keys + largest[1].keys + others.keys).toBe(909);
  });

  test('names stay text in the table, the CSV and the page', async () => {
    const table = (await inspect([url])).stdout;
    for (const shown of Object.values(ODD_NAMES)) expect(table).toContain(`  ${shown}\n`);
    expect(table).toContain('Avalanche: 600 keys');
    const csv = (await inspect([url, '--format', 'csv'])).stdout;
    expect(csv).toContain(`big-key,3,"'=SUM(1,2):1",string,,20000,`);
    expect(csv).toContain('big-key,3,"<script>alert(""x"")</script>:1",string,');
    const file = join(scratchDirectory(), 'report.html');
    expect(await inspect([url, '-o', file])).toEqual({ status: 0, stdout: '', stderr: '' });
    const page = readFileSync(file, 'utf8');
    expect(page).toContain('<td>&#60;script&#62;alert(&#34;x&#34;)&#60;/script&#62;:1</td>');
    expect(page).not.toMatch(/<script|src=|href=|url\(/);
  });

  test('a password may come from the environment, and a refusal says why', async () => {
    const bare = `redis://127.0.0.1:${server.port}`;
    expect((await inspect([`${bare}/9`], { REDISCLI_AUTH: 'secret' })).stdout).toContain('0 keys in 0 B');
    await expectFailure([bare], 'needs a password');
    await expectFailure([url.replace('secret', 'secret2')], 'refused AUTH: WRONGPASS');
    await expectFailure([url.replace('//:', '//blind:')], 'refused SCAN: NOPERM');
    await expectFailure([`${url}/99`], 'refused SELECT');
  });

  test.skipIf(process.platform !== 'linux')('a terminal gets a progress bar', () => {
    const command = `'${RESPITE.join("' '")}' inspect ${url} -o /dev/null`;
    expect(execFileSync('script', ['-qec', command, '/dev/null'], { encoding: 'utf8' })).toMatch(
      /\d+% █*░* [\d,]+ keys/,
    );
  });
});

describeWithRedis('real Redis', () => {
  let server: ServerProcess;
  let dump: string;
  beforeAll(async () => {
    server = await startRedis({ args: ['--requirepass', 'secret'] });
    dump = join(server.dir, 'dump.rdb');
    await (await fill(server)).call('SAVE');
  });
  afterAll(() => server.stop());

  test('and its dump give the same report, with memory estimated to within a quarter', async () => {
    const [live, saved] = [await reportOn(`redis://:secret@127.0.0.1:${server.port}`), await reportOn(dump)];
    expectWholeReport(live);
    expectWholeReport(saved);
    for (const { type, memoryBytes } of live.types) {
      const estimate = saved.types.find((usage) => usage.type === type).memoryBytes;
      expect(Math.abs(estimate / memoryBytes - 1), type).toBeLessThan(0.25);
    }
  });

  test('a dump that is cut short or damaged is refused, and never overwritten', async () => {
    const bytes = readFileSync(dump);
    const file = join(scratchDirectory(), 'bad.rdb');
    writeFileSync(file, bytes.subarray(0, -100));
    await expectFailure([file], /unexpected end of file at offset \d+/);
    bytes[bytes.length - 1] ^= 1;
    writeFileSync(file, bytes);
    await expectFailure([file], 'wrong RDB checksum');
    await expectFailure([dump, '-o', dump], 'would overwrite the dump');
    await expectFailure([dump, '-o', join(server.dir, 'no', 'report')], 'Could not write');
  });
});

test.skipIf(!existsSync(SHARED_DUMPS))(
  'dumps of every version have as many keys as Redis loads from them',
  async () => {
    const expected = JSON.parse(readFileSync(join(SHARED_DUMPS, 'expected.json'), 'utf8'));
    const loadable = Object.entries(expected).filter(([, { keys }]) => keys !== undefined);
    expect(loadable.length).toBeGreaterThan(20);
    for (const [file, { keys }] of loadable) {
      let live = 0;
      await new DumpSource(join(SHARED_DUMPS, file)).read({
        takenAt() {},
        progress() {},
        key({ expiresAtMs }) {
          if ((expiresAtMs ?? Infinity) > Date.now()) live++;
        },
      });
      expect(live, file).toBe(keys);
    }
  },
);

test.skipIf(spawnSync('openssl', ['version']).status !== 0)(
  'rediss:// verifies the server (needs openssl)',
  async () => {
    const [dir, port] = [scratchDirectory(), await freePort()];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out crt -subj /CN=s';
    execFileSync('openssl', `${request} -addext subjectAltName=IP:127.0.0.1`.split(' '), { cwd: dir, stdio: 'ignore' });
    const args = `--tls-port ${port} --tls-cert-file crt --tls-key-file key --tls-ca-cert-file crt`.split(' ');
    const server = await startRespite({ dir, args });
    onTestFinished(async () => void (await server.stop()));
    await (await server.connect()).call('SET', 'k', 'v');
    const [url, crt] = [`rediss://127.0.0.1:${port}`, join(dir, 'crt')];
    expect(await reportOn(url, '--cacert', crt, '--cert', crt, '--key', join(dir, 'key'))).toMatchObject({ keys: 1 });
    await expectFailure([url], /Could not connect.*self.signed/);
  },
);

test('a server that is absent or silent is reported', async () => {
  await expectFailure([`redis://127.0.0.1:${await freePort()}`], 'connection refused');
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  await expectFailure([`redis://127.0.0.1:${silent.address().port}`, '--timeout', '1'], 'did not answer within 1 s');
});

test.each([
  [[], 'Name one dump file'],
  [['missing.rdb'], 'Could not read missing.rdb: No such file or directory'],
  [['.'], '. holds no dump and no AOF'],
  [['package.json'], 'is not an RDB file that respite can read: wrong signature'],
  [['http://:secret@127.0.0.1'], 'The URL must have the form'],
  [['redis://:secret%@127.0.0.1'], '% must be written as %25'],
  [['redis://127.0.0.1/x'], 'Invalid database number'],
  [['a.rdb', '--format', 'xml'], '--format takes table, json, csv, html'],
  [['a.rdb', '--big-string', 'lots'], '--big-string takes a size'],
  [['a.rdb', '--top', '0'], '--top takes a whole number'],
  [['a.rdb', '--insecure'], '--insecure needs a rediss:// URL'],
  [['a.rdb', '--nope'], "Unknown option '--nope'"],
])('%j fails and says why', expectFailure);

test('--help lists the options', async () => {
  expect(await inspect(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--big-elements') });
});
