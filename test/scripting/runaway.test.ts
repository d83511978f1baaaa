import { expect, onTestFinished, test, vi } from 'vitest';
import { createServer } from '../support/embedded-server.ts';
import { plain } from '../support/replies.ts';
import { RESPITE, ServerProcess } from '../support/server-process.ts';

async function start(...nodeOptions: string[]) {
  const [node, program] = RESPITE;
  const server = await ServerProcess.start([node, ...nodeOptions, program], { args: ['--busy-reply-threshold', '10'] });
  onTestFinished(() => server.stop('SIGKILL'));
  const ask = async (...command: string[]) => plain(await (await server.connect()).send(command));
  const untilBusy = () =>
    vi.waitFor(async () => expect(String(await ask('PING'))).toMatch('BUSY'), { timeout: 30_000 });
  return { server, ask, untilBusy };
}

test('a busy script leaves new connections served, and SCRIPT KILL ends it wherever it is', async () => {
  const { ask, untilBusy } = await start();
  for (const source of [
    '\nwhile true do end',
    '\nwhile true do pcall(function() while true do redis.call("ping") end end) end',
    '\npcall(string.find, ("a"):rep(200), ("a*"):rep(30) .. "b")',
  ]) {
    const reply = ask('EVAL', source, '0');
    await untilBusy();
    expect(await ask('SCRIPT', 'KILL')).toBe('OK');
    expect(String(await reply)).toMatch(
      /ERR Script killed by user with SCRIPT KILL\.\.\. script: \w+, on @user_script:2\.$/,
    );
    expect(await ask('EVAL', 'return 1', '0')).toBe(1);
  }
});

test('a busy function is shown by FUNCTION STATS, and only FUNCTION KILL ends it', async () => {
  const { ask, untilBusy } = await start();
  await ask('FUNCTION', 'LOAD', '#!lua name=a\nredis.register_function("spin", function() repeat until false end)');
  const reply = ask('FCALL', 'spin', '0', 'x');
  await untilBusy();
  expect((await ask('FUNCTION', 'STATS'))[1]).toEqual([
    'name',
    'spin',
    'command',
    ['FCALL', 'spin', '0', 'x'],
    'duration_ms',
    expect.any(Number),
  ]);
  expect(String(await ask('SCRIPT', 'KILL'))).toMatch('You can only call FUNCTION KILL');
  expect(await ask('FUNCTION', 'KILL')).toBe('OK');
  expect(String(await reply)).toMatch('killed by user');
});

test('a script that has written cannot be killed, but SHUTDOWN NOSAVE ends the server', async () => {
  const { server, ask, untilBusy } = await start();
  const reply = ask('EVAL', 'redis.call("set", "k", 1) while true do end', '0').catch((error) => error);
  await untilBusy();
  expect(String(await ask('SCRIPT', 'KILL'))).toMatch('UNKILLABLE');
  await expect(ask('SHUTDOWN', 'NOSAVE')).rejects.toThrow();
  expect(await server.exited).toBe(0);
  expect(String(await reply)).toMatch('closed');
});

test('TIME moves in a script that is past the busy threshold, so one that polls it ends', async () => {
  const { ask } = await start();
  const source = `local function now() local t = redis.call('TIME') return t[1] * 1e6 + t[2] end
    local start = now() repeat until now() - start > 1e5 return 'done'`;
  expect(await ask('EVAL', source, '0')).toBe('done');
});

test('a library that does not finish loading is stopped', async () => {
  const { ask } = await start();
  expect(String(await ask('FUNCTION', 'LOAD', '#!lua name=a\nwhile true do end'))).toMatch('FUNCTION LOAD timeout');
});

test('runaway allocation is an error, and the memory is there for the next script', async () => {
  const { ask } = await start('--max-old-space-size=96');
  await ask('SETRANGE', 'big', '4000000', 'x');
  const hoard = (value: string, setup = '') => `${setup} local t = {} for i = 1, 1e9 do t[i] = ${value} end`;
  for (const source of [
    'local s = "x" while true do s = s .. s end',
    'local t while true do t = {t} end',
    `while true do pcall(function() ${hoard('i')} end) end`,
    'local t = {} for i = 1, 1e9 do t[-i] = i end',
    hoard('function() return i end'),
    hoard('("x"):rep(1e6)'),
    hoard('s .. i', 'local s = ("x"):rep(1e6)'),
    hoard('redis.call("get", "big")'),
    hoard('s:reverse()', 'local s = ("x"):rep(4e6)'),
    hoard('{unpack(u, 1, 7000)}', 'local u = {}'),
    hoard('coroutine.wrap(f) t[i](5000)', 'local function f(n) if n > 0 then f(n - 1) end coroutine.yield() end'),
    'local s = ("x"):rep(1e5) s:gsub(".", s)',
    'cjson.decode("[" .. ("{},"):rep(5e6))',
    'cmsgpack.unpack("\\221\\255\\255\\255\\255" .. ("\\144"):rep(1e7))',
    'loadstring(("x=x+x "):rep(190000))',
  ]) {
    expect(String(await ask('EVAL', source, '0')), source).toMatch('ERR not enough memory');
    expect(await ask('EVAL', 'return #("x"):rep(1e7)', '0')).toBe(1e7);
  }
});

test('a young generation that is larger than the old one, as on Node 24, is not taken for room', async () => {
  const { ask } = await start('--max-old-space-size=64', '--max-semi-space-size=64');
  expect(String(await ask('EVAL', 'local t while true do t = {t} end', '0'))).toMatch('ERR not enough memory');
});

test('closing an embedded server ends its busy script, while its neighbour goes on', async () => {
  const [stuck, neighbour] = await Promise.all([
    createServer({ config: { 'busy-reply-threshold': 10 } }),
    createServer(),
  ]);
  onTestFinished(() => neighbour.close());
  const script = stuck.call('EVAL', 'while true do end', 0).catch((error) => error);
  expect(await neighbour.call('EVAL', 'return 7', 0)).toBe(7);
  await stuck.close();
  expect(await script).toBeInstanceOf(Error);
});
