import { expect, test } from 'vitest';
import { sha1Hex } from '#runtime/hashes';
import { testRecording } from '../../test/support/recordings.ts';
import { testServer } from '../../test/support/test-server.ts';
import { command } from '../engine/dispatch/command.ts';
import type { Feature } from '../engine/engine.ts';

function scriptServer(features: Feature[] = []) {
  const server = testServer({ features, config: ['lua-enable-deprecated-api yes'] });
  return { ...server, evaluate: (source: string, ...args: string[]) => server.run('EVAL', source, 0, ...args) };
}

const failure = (message: string, source: string, line = 1) =>
  new Error(`${message} script: ${sha1Hex(source)}, on @user_script:${line}.`);

test.each([
  ['{7.9, -7.9, 2^53, "a", true, false, nil, 1}', '*6\r\n:7\r\n:-7\r\n:9007199254740992\r\n$1\r\na\r\n:1\r\n_\r\n'],
  ['{ok = "a\\r\\nb"}', '+a  b\r\n'],
  ['redis.error_reply("oops")', '-ERR oops\r\n'],
  ['{map = {a = {double = 1.5}}}', '%1\r\n$1\r\na\r\n,1.5\r\n'],
  ['{set = {a = true}}', '~1\r\n$1\r\na\r\n'],
  ['{big_number = "12"}', '(12\r\n'],
  ['{verbatim_string = {format = "markdown", string = "a"}}', '=5\r\nmar:a\r\n'],
  ['redis.setresp(3) or false', '#f\r\n'],
])('the result %s becomes its reply', (expression, bytes) => {
  const { run, raw } = testServer();
  run('HELLO 3');
  expect(raw('EVAL', `return ${expression}`, 0)).toBe(bytes);
});

test('replies reach a script in the protocol that it chose', () => {
  const { run, evaluate } = scriptServer();
  run('HSET h f v');
  run('ZADD z 1.5 m');
  const calls =
    'return cjson.encode{redis.call("hgetall", "h"), redis.call("zscore", "z", "m"), redis.call("get", "none"), redis.call("ping")}';
  expect(evaluate(`redis.setresp(3) ${calls}`)).toBe('[{"map":{"f":"v"}},{"double":1.5},null,{"ok":"PONG"}]');
  expect(evaluate(calls)).toBe('[["f","v"],"1.5",false,{"ok":"PONG"}]');
});

test('bytes and numbers pass through a script whole', () => {
  const { evaluate } = scriptServer();
  for (const bytes of ['\0\xff\r\n', '\xe9'.repeat(2 ** 20 + 1)]) {
    expect(evaluate('redis.call("set", "k", ARGV[1]) return redis.call("get", "k")', bytes) === bytes).toBe(true);
  }
  const echo = 'local t = {} for i, n in ipairs{2^53 - 1, 1e17, 0.1, 1/3} do t[i] = redis.call("echo", n) end return t';
  expect(evaluate(echo)).toEqual(['9007199254740991', '100000000000000000', '0.1', '0.3333333333333333']);
});

test.each([
  ['return x', "ERR user_script:1: Script attempted to access nonexistent global variable 'x'"],
  ['x = 1', 'ERR user_script:1: Attempt to modify a readonly table'],
  ['redis.call = nil', 'ERR user_script:1: Attempt to modify a readonly table'],
  ['error({err = "MINE a"})', 'MINE a'],
  ['error({})', 'ERR unknown error'],
  ['redis.call("nope")', 'ERR Unknown Redis command called from script'],
  ['redis.call("get")', 'ERR Wrong number of args calling Redis command from script'],
  ['redis.acl_check_cmd("eval", "x")', 'ERR Wrong number of args for redis.acl_check_cmd()'],
  ['redis.call("multi")', 'ERR This Redis command is not allowed from script'],
  ['redis.call("get", {})', 'ERR Lua redis lib command arguments must be strings or integers'],
  ['redis.call("select", 99)', 'ERR DB index is out of range'],
])('%s fails, naming the script and the line', (source, message) => {
  expect(scriptServer().evaluate(source)).toEqual(failure(message, source));
});

test('an error is counted once, and fails the script only if it reaches the client', () => {
  const { run, evaluate } = scriptServer();
  evaluate('redis.call("select", 99)');
  expect(evaluate('redis.pcall("get") return select(2, pcall(redis.call, "select", 99))')).toBe(
    'ERR DB index is out of range',
  );
  evaluate('redis.pcall("get")');
  evaluate('return redis.pcall("get")');
  expect(run('INFO errorstats')).toMatch('errorstat_ERR:count=5');
  expect(run('INFO commandstats')).toMatch(/cmdstat_eval:calls=4,.*failed_calls=2\r/);
});

test("a script's effects leave as one transaction, even if it then fails", () => {
  const { run, evaluate, effects } = scriptServer();
  evaluate('redis.call("sadd", "s", "a") redis.call("spop", "s") redis.call("select", 1) error("x")');
  expect(effects()).toEqual(
    ['MULTI', 'SADD s a', 'SREM s a', 'EXEC'].map((line) => expect.stringMatching(new RegExp(`^${line}$`, 'i'))),
  );
  expect(run('CLIENT INFO')).toMatch(' db=0 ');
});

test('set_repl lasts until the script ends', () => {
  const { run, effects } = testServer({ replays: false });
  run('EVAL', 'redis.set_repl(redis.REPL_REPLICA) redis.call("set", "a", 1)', 0);
  run('SET b 1');
  expect(effects()).toEqual(['SET b 1']);
});

test('a script that only reads is refused every write', () => {
  const { run, evaluate } = scriptServer();
  const refusal = expect.objectContaining({ message: expect.stringContaining('not allowed from read-only scripts') });
  expect(run('EVAL_RO', 'redis.call("set", "a", 1)', 0)).toEqual(refusal);
  expect(evaluate('#!lua flags=no-writes\nredis.call("publish", "c", 1)')).toEqual(refusal);
  expect(run('EVAL_RO', '#!lua\nreturn 1', 0)).toEqual(
    new Error('ERR Can not execute a script with write flag using *_ro command.'),
  );
});

test('guards judge a script by its flags, and its commands only until it has written', () => {
  const { engine, run, evaluate } = scriptServer();
  engine.guards.toggle('memory', (_, called) => (called.has('denyoom') ? 'OOM full' : undefined), true);
  expect(evaluate('#!lua\nreturn 1')).toEqual(new Error('OOM full'));
  expect(run('EVALSHA', run('SCRIPT', 'LOAD', '#!lua\nreturn 2') as string, 0)).toEqual(new Error('OOM full'));
  expect(evaluate('return redis.pcall("set", "a", 1)')).toEqual(new Error('OOM full'));
  expect(evaluate('#!lua flags=allow-oom\r\nreturn redis.call("set", "a", 1)')).toBe('OK');
  expect(evaluate('redis.call("del", "a") return redis.call("set", "a", 1)')).toBe('OK');
});

test("a script has its caller's permissions", () => {
  const { run, evaluate } = scriptServer();
  run('ACL SETUSER ann on nopass +eval +get +acl ~a*');
  run('AUTH ann x');
  expect(evaluate('return {redis.acl_check_cmd("get", "a"), redis.acl_check_cmd("get", "b")}')).toEqual([1, null]);
  expect(run('ACL LOG')).toEqual([]);
  expect(evaluate('return redis.pcall("get", "b")')).toEqual(
    new Error('ERR ACL failure in script: No permissions to access a key'),
  );
});

test('time stands still and nothing blocks inside a script', () => {
  const { time, evaluate } = scriptServer([
    {
      install: ({ commands }) =>
        commands.add('server', [
          command({
            name: 'tick',
            summary: '',
            since: '',
            arity: 1,
            flags: [],
            run: ({ reply }) => reply.ok(time.jump(10)),
          }),
        ]),
    },
  ]);
  const source =
    'local t = redis.call("time")[2] redis.call("set", "k", 1, "px", 1) redis.call("tick") return {t == redis.call("time")[2], redis.call("get", "k"), redis.call("blpop", "l", 0)}';
  expect(evaluate(source)).toEqual([1, '1', null]);
});

test('a script waits for a command that holds the engine, also inside EXEC', () => {
  const slow = command({
    ...{ name: 'slow', summary: '', since: '', arity: 2, flags: [] },
    *run({ args, reply }) {
      yield;
      reply.bulk(args.at(1));
    },
  });
  const { run, evaluate } = scriptServer([{ install: ({ commands }) => commands.add('server', [slow]) }]);
  run('MULTI');
  evaluate('return {coroutine.wrap(function() return pcall(redis.call, "slow", ARGV[1]) end)()}', 'a');
  run('ECHO b');
  expect(run('EXEC')).toEqual([[1, 'a'], 'b']);
});

test('the cache drops the script least recently run, but none from SCRIPT LOAD', () => {
  const { run, evaluate } = scriptServer();
  const loaded = run('SCRIPT', 'LOAD', 'return "kept"') as string;
  for (let i = 0; i < 500; i++) evaluate(`return ${i}`);
  expect(run('EVALSHA', sha1Hex('return 0').toUpperCase(), 0)).toBe(0);
  evaluate('return 500');
  expect(run('SCRIPT', 'EXISTS', loaded, sha1Hex('return 0'), sha1Hex('return 1'))).toEqual([1, 1, 0]);
  expect(run('INFO')).toMatch(/number_of_cached_scripts:501\r[\s\S]*evicted_scripts:1\r/);
  run('SCRIPT FLUSH');
  expect(run('EVALSHA', loaded, 0)).toEqual(new Error('NOSCRIPT No matching script. Please use EVAL.'));
});

test('a script leaves nothing behind for the next', () => {
  const { evaluate } = scriptServer();
  const source =
    'local seen = {rawget(getfenv(), "x"), rawget(getfenv(0), "x")} setfenv(0, {x = 1}) setfenv(1, {x = 1}) return seen';
  expect([evaluate(source), evaluate(source)]).toEqual([[], []]);
});

test('a table that contains itself ends in an error reply', () => {
  const { raw } = testServer();
  expect(raw('EVAL', 'local t = {} t[1] = t return t', 0)).toMatch(/^(\*1\r\n)+-ERR reached lua stack limit\r\n$/);
});

test('redis.log writes one line', () => {
  const { log, evaluate } = scriptServer();
  evaluate('redis.log(redis.LOG_WARNING, "a\\nb", 2)');
  expect(log).toContain('a b 2');
});

test('a script that was meant for the debugger is not run', () => {
  const { run, evaluate } = scriptServer();
  run('SCRIPT DEBUG YES');
  expect(evaluate('redis.call("set", "k", 1)')).toEqual([expect.stringContaining('no Lua debugger'), '<endsession>']);
  expect(evaluate('return redis.call("exists", "k")')).toBe(0);
});

test('one place in a script can call any commands, with literals of any length among its arguments', () => {
  const { run, evaluate } = scriptServer();
  run('SET k 5');
  const each = (call: string, items: string) =>
    evaluate(`local t = {} for i, x in ipairs{${items}} do t[i] = ${call} end return t`);
  expect(each('redis.call(x, "k")', '"get", "strlen", "incr"')).toEqual(['5', 1, 6]);
  expect(each('redis.call("object", x, "k")', '"encoding", "idletime"')).toEqual(['int', 0]);
  expect(each('redis.call("ping", unpack(x))', '{}, {"a"}, {}')).toEqual(['PONG', 'a', 'PONG']);
  const literals = [0, 1, 3, 4, 5, 64, 65].map((length) => '\xe9\xff\x80a'.repeat(20).slice(0, length));
  const pushes = literals.map((literal) => `"${literal}", x`).join();
  each(`redis.call("rpush", "l", ${pushes})`, '"x", 7');
  expect(run('LRANGE l 0 -1')).toEqual(['x', '7'].flatMap((x) => literals.flatMap((literal) => [literal, x])));
});

test("a script's own work is not counted as the time of its commands", () => {
  const { time, run, evaluate } = scriptServer();
  // Only a long loop looks at the clock by itself, and here each look finds it later.
  const { nowMs } = time.timer;
  time.timer.nowMs = () => {
    time.jump(1);
    return nowMs();
  };
  evaluate('redis.call("ping") for i = 1, 1e6 do end redis.call("echo", "a")');
  expect(run('INFO commandstats')).toMatch('cmdstat_echo:calls=1,usec=1000,');
});

test("a script's local functions see the values of this run, whatever the last did to them", () => {
  const { evaluate } = scriptServer();
  const captures = `local size, join, text = #ARGV[1], table.concat, ARGV[1]
    local function repeated(n) return n == 0 and '' or join{'x', repeated(n - 1)} end
    local bar = function() return repeated(size) end
    do end
    local function both() return bar() .. text end
    local count = 0
    local function counted() count = count + 1 return count end
    return both() .. counted()`;
  expect(['a', 'a', 'b', 'cc'].map((text) => evaluate(captures, text))).toEqual(['xa1', 'xa1', 'xb1', 'xxcc1']);
  const changes = `local function name() return _VERSION end
    local before = name()
    if ARGV[1] then setfenv(name, {_VERSION = ARGV[1]}) end
    return {before, name()}`;
  expect([evaluate(changes), evaluate(changes, 'other'), evaluate(changes)]).toEqual([
    ['Lua 5.1', 'Lua 5.1'],
    ['Lua 5.1', 'other'],
    ['Lua 5.1', 'Lua 5.1'],
  ]);
});

test('a command gets the key that it was passed, wherever that came from', () => {
  const { run } = scriptServer();
  run('MSET a 1 b 2 c 3 other 4');
  const source = `local function get(key) return redis.call('get', key) end
    local values = {get(KEYS[2]), get(KEYS[1]), get(KEYS[#KEYS])}
    KEYS[1], KEYS[2] = KEYS[2], 'other'
    return {redis.call('get', KEYS[1]), redis.call('get', KEYS[2]), get(ARGV[1]), get(KEYS[1]), unpack(values)}`;
  expect(run('EVAL', source, 3, 'a', 'b', 'c', 'other')).toEqual([...'2442213']);
  expect(run('EVAL', source, 2, 'c', 'a', 'b')).toEqual([...'1421131']);
  expect(run('EVAL', source, 40, ...Array(39).fill('b'), 'c', 'a')).toEqual([...'2412223']);
});

testRecording('valkey', { only: /^(server-alias|script-show|random-mixed)/ });

test("Valkey's name for the library works in scripts and in libraries, and SCRIPT SHOW gives a source", () => {
  const { run } = testServer();
  const source = 'return server == redis and server.call("ping")';
  const sha = run('SCRIPT', 'LOAD', source);
  expect([run('EVALSHA', sha, 0), run('SCRIPT', 'SHOW', sha)]).toEqual(['PONG', source]);
  run('FUNCTION', 'LOAD', '#!lua name=l\nserver.register_function("f", function() return server.call("ping") end)');
  expect(run('FCALL f 0')).toBe('PONG');
});

test.each(['getfenv', 'setfenv', 'newproxy'])('%s is absent by default', (name) => {
  expect(String(testServer().run('EVAL', `return ${name}`, 0))).toContain(`nonexistent global variable '${name}'`);
});

test('cjson can keep an empty array from turning into an object', () => {
  const source = `local json = cjson.new() json.decode_array_with_array_mt(ARGV[1] == "on")
    local value = json.decode('[[], {}, [1]]') value[3][1] = nil return json.encode(value)`;
  const { run } = testServer();
  expect(['off', 'on'].map((mode) => run('EVAL', source, 0, mode))).toEqual(['[{},{},{}]', '[[],{},[]]']);
});
