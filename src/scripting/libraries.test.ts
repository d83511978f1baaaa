import { expect, test } from 'vitest';
import { testServer } from '../../test/support/test-server.ts';

const library = (name: string, ...functions: string[]) =>
  `#!lua name=${name}\n${functions.map((f) => `redis.register_function('${f}', function() return '${name}' end)`).join('\n')}`;

test('a function gets its keys and arguments, and keeps the locals of its library', () => {
  const { run, effects } = testServer();
  const source = `#!lua name=counter
    local calls = 0
    redis.register_function('Bump', function(keys, args) calls = calls + 1 return {calls, redis.call('incrby', keys[1], args[1])} end)`;
  expect(run('FUNCTION', 'LOAD', source)).toBe('counter');
  expect([run('FCALL bump 1 n 5'), run('FCALL BUMP 1 n 5')]).toEqual([
    [1, 5],
    [2, 10],
  ]);
  run('FUNCTION DELETE counter');
  expect(run('FCALL bump 0')).toEqual(new Error('ERR Function not found'));
  expect(effects()).toEqual([`FUNCTION LOAD ${source}`, 'incrby n 5', 'incrby n 5', 'FUNCTION DELETE counter']);
});

test.each([
  ['return 1', 'Missing library metadata'],
  ['#!lua\n', 'Library name was not given'],
  ['#!js name=a\n', "Engine 'js' not found"],
  ['#!lua name=a\nreturn', 'No functions registered'],
  ['#!lua name=a\n?', "Error compiling function: user_function:2: unexpected symbol near '?'"],
  [
    '#!lua name=a\nredis.call("ping")',
    "Error registering functions: ERR user_function:2: Script attempted to access nonexistent global variable 'call'",
  ],
  [
    '#!lua name=a\nredis.register_function{function_name = "f", flags = {"x"}}',
    'Error registering functions: ERR unknown flag given',
  ],
  ['#!lua name=a\nlocal s = ("a"):rep(2^30)', 'Error registering functions: ERR not enough memory'],
  [library('a', 'h', 'G'), 'Function G already exists'],
])('loading %j fails and changes nothing', (source, message) => {
  const { run, effects } = testServer();
  run('FUNCTION', 'LOAD', library('a', 'f'));
  run('FUNCTION', 'LOAD', library('b', 'g'));
  effects();
  expect(run('FUNCTION', 'LOAD', 'REPLACE', source)).toEqual(new Error(`ERR ${message}`));
  expect([run('FCALL f 0'), run('FCALL g 0'), effects()]).toEqual(['a', 'b', []]);
});

test('REPLACE swaps all the functions of a library', () => {
  const { run } = testServer();
  run('FUNCTION', 'LOAD', library('a', 'f', 'g'));
  expect(run('FUNCTION', 'LOAD', library('a', 'h'))).toEqual(new Error("ERR Library 'a' already exists"));
  run('FUNCTION', 'LOAD', 'REPLACE', library('a', 'g'));
  expect([run('FCALL f 0'), run('FCALL g 0')]).toEqual([new Error('ERR Function not found'), 'a']);
});

test('only a function flagged no-writes can be called with FCALL_RO, and LIST shows its flags', () => {
  const { run } = testServer();
  run('HELLO 3');
  run('FUNCTION', 'LOAD', library('other', 'g'));
  const source =
    '#!lua name=a\nredis.register_function{function_name = "f", callback = function() return 1 end, flags = {"no-writes"}, description = "d"}';
  run('FUNCTION', 'LOAD', source);
  expect(run('FCALL_RO f 0')).toBe(1);
  expect(run('FCALL_RO g 0')).toEqual(new Error('ERR Can not execute a script with write flag using *_ro command.'));
  expect(run('FUNCTION LIST WITHCODE LIBRARYNAME A*')).toEqual([
    {
      library_name: 'a',
      engine: 'LUA',
      functions: [{ name: 'f', description: 'd', flags: ['no-writes'] }],
      library_code: source,
    },
  ]);
  run('FUNCTION FLUSH');
  expect(run('FUNCTION STATS')).toEqual({
    running_script: null,
    engines: { LUA: { libraries_count: 0, functions_count: 0 } },
  });
});

test('RESTORE takes all the libraries of a dump or none, as its policy says', () => {
  const { run } = testServer();
  run('FUNCTION', 'LOAD', library('a', 'f'));
  run('FUNCTION', 'LOAD', library('b', 'g'));
  const dump = run('FUNCTION DUMP') as string;
  const restore = (...policy: string[]) => run('FUNCTION', 'RESTORE', dump, ...policy);
  expect(restore()).toEqual(new Error('ERR Library a already exists'));
  expect(restore('REPLACE')).toBe('OK');
  run('FUNCTION FLUSH');
  run('FUNCTION', 'LOAD', library('c', 'g'));
  expect(restore('REPLACE')).toEqual(new Error('ERR Function g already exists'));
  expect([run('FCALL f 0'), run('FCALL g 0')]).toEqual([new Error('ERR Function not found'), 'c']);
  expect(restore('FLUSH')).toBe('OK');
  expect([run('FCALL f 0'), run('FCALL g 0')]).toEqual(['a', 'b']);
  expect(run('FUNCTION', 'RESTORE', `x${dump}`)).toEqual(new Error('ERR DUMP payload version or checksum are wrong'));
});
