import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { decodeMessage } from '../../src/remote/backend/wire.ts';
import { formatRaw } from '../../src/remote/format-reply.ts';
import { describeWithRedis } from '../support/interop.ts';
import { launch, runRespite } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { RESPITE, startRedis } from '../support/server-process.ts';
import { PATIENCE } from './page.ts';
import { runUi } from './targets.ts';

async function started(options = {}) {
  const server = await createServer(options);
  onTestFinished(server.close);
  return server;
}

/** Unlike `fetch`, this may set any header. */
async function ask(url: string | URL, headers = {}, body?: string) {
  const [response] = await once(
    request(url, { method: body === undefined ? 'GET' : 'POST', headers }).end(body),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') };
}

async function api(url: string, method: string, body = {}) {
  const message = decodeMessage((await ask(`${url}api/${method}`, {}, JSON.stringify(body))).text);
  if ('error' in message) throw new Error(message.error);
  return message.result;
}

/** Runs lines in one session, and gives their replies as text. */
async function run(url: string, lines: string[], rest = {}) {
  const [node] = (await api(url, 'survey')).keyHolders;
  const commands = lines.map((line) => line.split(' '));
  return (await api(url, 'run', { node, db: 0, session: 's', commands, ...rest })).map(formatRaw);
}

test('nothing is served without the secret, under another host name, or to another origin', async () => {
  const url = await (await started()).openUi();
  const { origin, port } = new URL(url);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\/$/);
  const refused = [
    ask(`${origin}/`),
    ask(`${origin}/api/survey`, {}, '{}'),
    ask(`${origin}/${'a'.repeat(32)}/api/survey`, {}, '{}'),
    ask(url, { host: `other.test:${port}` }),
    ask(url, { host: `127.0.0.1.other.test:${port}` }),
    ...['http://127.0.0.1', 'null'].map((other) => ask(`${url}api/survey`, { origin: other }, '{}')),
  ];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect((await ask(`${url}api/survey`, { origin }, '{}')).text).toContain('Embedded server');
  const { headers, text } = await ask(url);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(text).toContain('page.js');
  expect((await ask(`${url}page.js`)).text).toMatch(/\/\*! preact\s+The MIT License/);
});

test('bad requests are refused with their cause, and no server but the known nodes is dialled', async () => {
  const [server, other] = [await started(), await started()];
  const url = await server.openUi();
  const wideWord = JSON.stringify({ node: 'x', db: 0, commands: [['\u0144el']] });
  for (const body of ['{', 'null', '{"commands":1}', wideWord])
    expect((await ask(`${url}api/run`, {}, body)).status).toBe(400);
  expect((await ask(`${url}api/run`, { 'content-length': 1e9 }, '')).status).toBe(413);
  await expect(run(url, ['PING'], { node: `127.0.0.1:${other.port}` })).rejects.toThrow('is not a node of');
  expect(await other.call('INFO', 'commandstats')).not.toContain('ping');
  expect(await run(url, ['CLIENT REPLY OFF', 'MONITOR', 'PING'])).toEqual([
    ...Array(2).fill(expect.stringContaining('one reply')),
    'PONG',
  ]);
});

test("a transaction's command is not sent on a new connection", async () => {
  const server = await started();
  const url = await server.openUi();
  const [id] = await run(url, ['CLIENT ID', 'MULTI']);
  await server.call('CLIENT', 'KILL', 'ID', id);
  await expect(run(url, ['SET k v'], { mustResume: true })).rejects.toThrow('its transaction with it');
  expect(server.contents()).toEqual([]);
});

async function checkReadOnly(url: string) {
  const writes = [
    ...[
      'SET k new',
      'del k',
      'GETDEL k',
      'GETEX k EX 1',
      'SORT k STORE other',
      'FLUSHALL',
      'PUBLISH a b',
      'SHUTDOWN',
      'NOSUCH',
    ],
    ...[
      "EVAL redis.call('del','k') 0",
      'FCALL f 0',
      'SCRIPT FLUSH',
      'FUNCTION FLUSH',
      'CONFIG SET maxmemory 1',
      'CONFIG GET *',
    ],
    ...[
      'CLIENT KILL TYPE normal',
      'SLOWLOG RESET',
      'XGROUP DESTROY k g',
      'ACL SETUSER a',
      'DEBUG RELOAD',
      'REPLICAOF NO ONE',
      'client|list',
    ],
  ];
  expect(await run(url, writes)).toEqual(writes.map(() => expect.stringMatching(/^READONLY This interface/)));
  expect(await run(url, ['MULTI', 'SET k new', 'GET k', 'EXEC'])).toEqual([
    'OK',
    expect.stringContaining('READONLY'),
    'QUEUED',
    'old',
  ]);
  expect(await run(url, ["EVAL_RO redis.call('del','k') 0", 'SLOWLOG LEN', 'OBJECT ENCODING k', 'get k'])).toEqual([
    expect.stringContaining('not allowed from read-only scripts'),
    expect.stringMatching(/^\d+$/),
    'embstr',
    'old',
  ]);
  await expect(
    api(url, 'feed', { nodes: (await api(url, 'survey')).keyHolders, command: ['DEL', 'k'] }),
  ).rejects.toThrow('MONITOR');
}

test('read-only is enforced by the server, in scripts, transactions and subcommands too', async () => {
  const server = await started();
  await server.call('SET', 'k', 'old');
  await checkReadOnly(await server.openUi({ readOnly: true }));
});

describeWithRedis('on Redis', () => {
  test('--read-only is enforced likewise', async () => {
    const redis = await startRedis();
    onTestFinished(async () => void (await redis.stop()));
    await (await redis.connect()).call('SET', 'k', 'old');
    const ui = await runUi('--read-only', `redis://127.0.0.1:${redis.port}`);
    onTestFinished(async () => void (await ui.stop()));
    await checkReadOnly(ui.url);
  });
});

describe('openUi', () => {
  test('meets no fault, is not recorded, and ends with its server', async () => {
    const server = await started({ listen: false });
    const [url, recording] = [await server.openUi(), server.record()];
    server.faults.fail('*');
    expect(await run(url, ['PING'])).toEqual(['PONG']);
    expect([...recording]).toEqual([]);
    await server.close();
    await expect(ask(url)).rejects.toThrow(/ECONNRE|hang up/);
    await expect(server.openUi()).rejects.toMatchObject({ code: 'RESPITE_CLOSED' });
  });

  test("answers from a server's own thread while the application's stands still", async () => {
    const url = await (await started({ thread: true })).openUi();
    const program = `fetch(process.argv[1], { method: 'POST', body: '{}' }).then((r) => r.text()).then(console.log)`;
    expect(
      execFileSync(process.execPath, ['-e', program, `${url}api/survey`], { encoding: 'utf8', timeout: 30_000 }),
    ).toContain('Embedded server');
  });

  test('refuses a misspelt option, and a port that is taken', async () => {
    const server = await started();
    await expect(server.openUi({ readonly: true })).rejects.toThrow("no option 'readonly'");
    await expect(server.openUi({ port: server.port })).rejects.toThrow(/Could not listen on .* in use/i);
  });
});

describe('respite ui', () => {
  test('starts the browser with an address that works once, and stops at Ctrl-C', async () => {
    const server = await started({ config: { requirepass: 'secret' } });
    const browser = join(scratchDirectory({ browser: '#!/bin/sh\necho "$1" > "$0.url"\n' }), 'browser');
    chmodSync(browser, 0o755);
    const { child, ended } = launch(RESPITE, ['ui', server.url], {
      env: { BROWSER: browser, REDISCLI_AUTH: 'secret' },
    });
    await expect.poll(() => readFileSync(`${browser}.url`, 'utf8'), PATIENCE).toMatch(/^http.*\n/);
    const oneTimeUrl = readFileSync(`${browser}.url`, 'utf8').trim();
    const [first, second] = [await ask(oneTimeUrl), await ask(oneTimeUrl)];
    expect([first.status, second.status]).toEqual([303, 403]);
    child.kill('SIGINT');
    expect(await ended).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(new URL(first.headers.location, oneTimeUrl).href),
    });
  });

  test('says at once that the password is missing or wrong', async () => {
    const { url } = await started({ config: { requirepass: 'secret' } });
    expect(await runRespite(['ui', '--no-open', url])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('needs a password'),
    });
    expect(await runRespite(['ui', '--no-open', url.replace('//', '//:wrong@')])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('WRONGPASS'),
    });
  });
});
