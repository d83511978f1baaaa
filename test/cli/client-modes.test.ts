import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { createServer } from '../../src/server/create-server.ts';
import { describeWithRedis } from '../support/interop.ts';
import { launch, runProgram, runRespite } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { RESPITE } from '../support/server-process.ts';

async function filledServer(options = {}) {
  const server = await createServer({ config: { 'repl-diskless-sync-delay': 0 }, ...options });
  onTestFinished(server.close);
  await server.call(
    'MSET',
    'a',
    'hello',
    Buffer.from('b\xff\n', 'latin1'),
    Buffer.from('x\0\xff"\xc3\xa9\\', 'latin1'),
  );
  await server.call('RPUSH', 'l', 1, 2, 3);
  await server.call('HSET', 'h', 'f', 'v');
  await server.call('ZADD', 'z', 1.5, 'm');
  return { server, cli: (args, options?) => runRespite(['cli', '-p', server.port, ...args], options) };
}

describeWithRedis('beside redis-cli', () => {
  const COMMANDS = 'get "b\\xff\\n"\nget no\nincr l\nhgetall h\nzrange z 0 -1 withscores\nping\nllen l\ninfo cluster\n';
  test.each([
    ['--scan', ''],
    ['--scan --no-raw --pattern b*', ''],
    ['--json', COMMANDS],
    ['--quoted-json keys b*', ''],
    ['--json -2 hgetall h', ''],
    ['--no-raw -r 2 --eval s.lua k1 k2 , a , b', ''],
    ['--eval missing.lua', ''],
    ['--pipe', 'set a 1\r\nincr l\r\n*1\r\n$4\r\nPING\r\nping'],
  ])('%s prints the same', async (line, input) => {
    const { server, cli } = await filledServer();
    const options = { input, cwd: scratchDirectory({ 's.lua': 'return {KEYS, ARGV}' }) };
    const expected = await runProgram(['redis-cli'], ['-p', server.port, ...line.split(' ')], options);
    expect(await cli(line.split(' '), options)).toEqual(expected);
  });

  test('--bigkeys has the same summary, in any order', async () => {
    const { server, cli } = await filledServer();
    // Redis 7 puts a second pair of quotes around a name.
    const summary = ({ stdout }) => stdout.split('summary')[1].replaceAll("'", '').split('\n').sort();
    const expected = await runProgram(['redis-cli'], ['-p', server.port, '--bigkeys']);
    expect(summary(await cli(['--bigkeys']))).toEqual(summary(expected));
  });
});

test('--quoted-json is valid JSON also for a value with a quotation mark', async () => {
  const { cli } = await filledServer();
  expect(JSON.parse((await cli(['--quoted-json', 'echo', '"é'])).stdout)).toBe('\\"\\xc3\\xa9');
});

test('--bigkeys keeps to the pattern, and counts the types that have no length', async () => {
  const { server, cli } = await filledServer();
  await server.call('BF.ADD', 'bloom', 'x');
  const { stdout } = await cli(['--bigkeys', '--pattern', 'b*', '--count', 1000]);
  expect(stdout).toContain('[00.00%] Biggest string found so far "b\\xff\\n" with 7 bytes\n');
  expect(stdout).toContain('Sampled 2 keys');
  expect(stdout).toContain('1 MBbloom--s with 0 ? (50.00% of keys');
});

test('--pipe loads more than any buffer holds into the chosen database, and --scan finds it all', async () => {
  const { cli } = await filledServer();
  const commands = Array.from({ length: 20_000 }, (_, n) =>
    Buffer.from(encodeCommand(['SET', `k${n}`, 'v'.repeat(99)])),
  );
  const loaded = await cli(['-n', 3, '--pipe'], { input: `\xef\xbb\xbf${commands.join('')}` });
  expect(loaded).toMatchObject({ status: 0, stdout: expect.stringContaining('errors: 0, replies: 20000\n') });
  const { stdout } = await cli(['-n', 3, '--scan', '--count', 500]);
  expect(new Set(stdout.trim().split('\n')).size).toBe(20_000);
});

test.each([
  ['*2\r\n$3\r\nget\r\n$500\r\ncut', 'No replies for 1 seconds'],
  ['*1\r\n!\r\n', 'Protocol error'],
])('--pipe fails on the input %j', async (input, cause) => {
  const { cli } = await filledServer();
  expect(await cli(['--pipe', '--pipe-timeout', 1], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(cause),
  });
});

test('--eval takes a file as an editor on Windows saves it', async () => {
  const { cli } = await filledServer();
  const cwd = scratchDirectory({ 's.lua': '\ufefflocal a = 1\r\nreturn #KEYS .. ARGV[1] .. ARGV[2]\r\n' });
  expect((await cli(['-x', '--eval', 's.lua', ',', 'x'], { cwd, input: 'y' })).stdout).toBe('0xy\n');
});

test('--rdb writes a dump to a file or to standard output', async () => {
  const { cli } = await filledServer();
  const dir = scratchDirectory();
  expect((await cli(['--rdb', join(dir, 'dump.rdb')])).stderr).toContain('Transfer finished with success');
  const restored = await createServer({ dir });
  onTestFinished(restored.close);
  expect(await restored.call('DBSIZE')).toBe(5);
  expect((await cli(['--rdb', '-'])).stdout).toMatch(/^REDIS.*hello.*\xff.{8}$/s);
});

test('--stat prints a line for each interval, and outlasts a lost connection', async () => {
  const { server } = await filledServer();
  const { sees } = launch(RESPITE, ['cli', '-p', server.port, '--stat', '-i', 0.02]);
  await sees(
    /^keys +mem +clients blocked requests +connections +\n5 {10}[\d.]+[KM] +2 {7}0 {7}\d+ \(\+0\) .*\n5 .*\(\+1\)/m,
  );
  await server.call('CLIENT', 'KILL', 'TYPE', 'normal');
  await server.call('DEL', 'a');
  await sees(/^4 {10}/m);
});

test.skipIf(process.platform !== 'linux')('Tab completes commands and keywords at the prompt', async () => {
  const { server } = await filledServer();
  const command = `'${RESPITE.join("' '")}' cli -p ${server.port}`;
  const env = { RESPITE_HISTFILE: join(scratchDirectory(), 'history'), TERM: 'xterm' };
  const { child, sees } = launch(['script'], ['-qec', command, '/dev/null'], { env });
  await sees('> ');
  const keystrokes = [
    ['hgeta', 'hgeta'],
    ['\t', 'hgetall'],
    [' h\r', '2) "v"'],
    ['set k v kee', 'v kee'],
    ['\t', 'keepttl'],
  ];
  for (const [keys, shown] of keystrokes) {
    child.stdin.write(keys);
    await sees(shown);
  }
});

test('help and completion do not need a server that will describe its commands', async () => {
  const { cli } = await filledServer({ config: { requirepass: 'secret' } });
  expect(await cli(['help', 'hgetall'])).toMatchObject({ status: 0, stdout: expect.stringContaining('HGETALL key') });
});
