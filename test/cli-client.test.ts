import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import type { RedisConnection } from '../src/platform/redis-connection.ts';
import { CommandHelp } from '../src/remote/command-help.ts';
import { describeWithRedis } from './support/interop.ts';
import { plain } from './support/replies.ts';
import { freePort, RESPITE, type ServerProcess, startRedis } from './support/server-process.ts';

const CLIENT = [...RESPITE, 'cli'];

function run([program, ...leading], args, input = '', env = {}) {
  const options = { input, encoding: 'latin1', env: { ...process.env, ...env }, timeout: 30_000 };
  const { stdout, stderr, status } = spawnSync(program, [...leading, ...args], options);
  return { stdout, stderr, status };
}

/** A client left running, to be fed and watched. */
function launch(args) {
  const child = spawn(CLIENT[0], [...CLIENT.slice(1), ...args]);
  onTestFinished(() => child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  return {
    child,
    type: (line) => child.stdin.write(`${line}\n`),
    sees: (text) => vi.waitFor(() => expect(output).toContain(text), 20_000),
  };
}

test('a server that is not there is named, with the cause', async () => {
  const port = await freePort();
  expect(run(CLIENT, ['-p', port, 'ping'])).toEqual({
    stdout: '',
    stderr: `Could not connect to 127.0.0.1:${port}: connection refused\n`,
    status: 1,
  });
});

describeWithRedis('respite cli', () => {
  let server: ServerProcess;
  let admin: RedisConnection;
  let address: string[];
  beforeAll(async () => {
    server = await startRedis({ args: ['--unixsocket', 'redis.sock', '--enable-debug-command', 'yes'] });
    admin = await server.connect();
    address = ['-p', String(server.port)];
  });
  afterAll(() => server.stop());

  const SCRIPT = String.raw`flushall
    set k "a\x00\xff\n\"é"
    get k
    get missing
    2 incr n
    lpush k x
    get "unbalanced
    rpush l 1 2 3 4 5 6 7 8 9 10 11
    lrange l 0 -1
    lrange missing 0 -1
    hset h a 1 b 2
    hgetall h
    hgetall missing
    sadd s 1 2
    smembers s
    zadd z 1.5 a inf b
    zrange z 0 -1 withscores
    xadd x 1-1 f v
    xrange x - +
    debug protocol true
    debug protocol verbatim
    cluster info
    multi
    lrange l 0 1
    incr k
    exec
    quit
    ping`;

  test.each(['--raw', '--no-raw', '-3 --raw', '-3 --no-raw'])('prints what redis-cli prints with %s', (flags) => {
    const args = [...address, ...flags.split(' ')];
    expect(run(CLIENT, args, SCRIPT)).toEqual(run(['redis-cli'], args, SCRIPT));
  });

  test('reads a file with a byte order mark, CRLF and blank lines', () => {
    expect(run(CLIENT, address, Buffer.from('\ufeffecho a\r\n\r\necho b')).stdout).toBe('a\nb\n');
  });

  test('takes the last argument from standard input, byte for byte, into the chosen database', async () => {
    const bytes = Buffer.from([0, 255, 13, 10]);
    run(CLIENT, ['-s', join(server.dir, 'redis.sock'), '-n', '3', '-x', 'set', 'blob'], bytes);
    const reader = await server.connect();
    await reader.call('SELECT', 3);
    expect((await reader.call('GET', 'blob')).value).toEqual(bytes);
  });

  test('repeats a command', () => {
    expect(run(CLIENT, [...address, '-r', '3', '-i', '0.001', 'incrby', 'down', '-1']).stdout).toBe('-1\n-2\n-3\n');
  });

  test('fails at an error reply only with -e', () => {
    expect(run(CLIENT, [...address, 'get']).status).toBe(0);
    expect(run(CLIENT, [...address, '-e'], 'get\nping\n')).toEqual({
      stdout: '',
      stderr: "ERR wrong number of arguments for 'get' command\n",
      status: 1,
    });
  });

  test('runs nothing if the database cannot be selected', () => {
    expect(run(CLIENT, [...address, '-n', '99', 'ping'])).toMatchObject({ stdout: '', status: 1 });
  });

  test('logs in as a user', async () => {
    await admin.call('ACL', 'SETUSER', 'me', 'on', '>sécret', '+@all');
    const { stdout } = run(CLIENT, [...address, '--user', 'me', 'acl', 'whoami'], '', { REDISCLI_AUTH: 'sécret' });
    expect(stdout).toBe('me\n');
  });

  test.each(['-2', '-3'])('prints messages as they are published, with %s', async (protocol) => {
    const client = launch([...address, protocol, 'subscribe', 'a', 'b']);
    await client.sees('subscribe\nb\n2\n');
    await admin.call('PUBLISH', 'b', 'news');
    await client.sees('message\nb\nnews\n');
  });

  test('monitors', async () => {
    const client = launch([...address, 'monitor']);
    await client.sees('OK\n');
    await admin.call('ECHO', 'seen');
    await client.sees('"ECHO" "seen"\n');
  });

  test('reconnects to the database it was in, but not in the middle of a transaction', async () => {
    const client = launch(address);
    const disconnect = async () => {
      await admin.call('CLIENT', 'KILL', 'TYPE', 'normal');
      await admin.call('PING');
    };
    client.type('select 5\necho selected');
    await client.sees('selected');
    await disconnect();
    client.type('client info\nmulti\nping');
    await client.sees('db=5');
    await client.sees('QUEUED');
    await disconnect();
    client.type('select 0\nset outside 1');
    expect(await once(client.child, 'close')).toEqual([1, null]);
    expect(plain(await admin.call('EXISTS', 'outside'))).toBe(0);
  });

  test("explains a command in the server's words, without disturbing a transaction", () => {
    const { stdout } = run(CLIENT, address, 'multi\nhelp zadd\nexec\n');
    expect(stdout).toContain('ZADD key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]\n  summary: Add');
    expect(stdout).toMatch(/group: sorted-set\n\n\n$/);
  });

  test('completes commands, subcommands, keywords and groups, in the case being typed', async () => {
    const help = new CommandHelp(await admin.call('COMMAND'), await admin.call('COMMAND', 'DOCS'));
    expect(help.complete('hgeta')).toEqual([['hgetall'], 'hgeta']);
    expect(help.complete('CLIENT KI')).toEqual([['KILL'], 'KI']);
    expect(help.complete('set k v kee')).toEqual([['keepttl'], 'kee']);
    expect(help.complete('help @so')).toEqual([['@sorted-set'], '@so']);
  });
});
