import { expect, test } from 'vitest';
import { testServer } from '../../../test/support/test-server.ts';

/** `eventsOf` runs a command, and gives what it published as "channel message". */
function notifyingServer(letters: string) {
  const server = testServer({ config: [`notify-keyspace-events ${letters}`] });
  const subscriber = server.connect();
  subscriber.run('PSUBSCRIBE *');
  const eventsOf = (...command) => {
    subscriber.read();
    server.run(...command);
    return subscriber.read().map(([, , channel, message]) => `${channel} ${message}`);
  };
  return { ...server, eventsOf };
}

test.each([
  ['SET text 2', ['overwritten', 'set']],
  ['SET hash 2', ['overwritten', 'type_changed', 'set']],
  ['SET other 2', ['set']],
  ['INCRBYFLOAT text 0.5', ['incrbyfloat']],
  ['BITOP NOT hash text', ['overwritten', 'type_changed', 'set']],
  ['COPY text hash REPLACE', ['copy_to', 'overwritten', 'type_changed']],
  ['RENAME hash text', ['rename_from', 'rename_to', 'overwritten', 'type_changed']],
])('%s raises %j', (command, events) => {
  const { run, eventsOf } = notifyingServer('KAoc');
  run('SET text 1');
  run('HSET hash f v');
  expect(eventsOf(command).map((line) => line.split(' ')[1])).toEqual(events);
});

test('each kind of subkey channel has its own form', () => {
  const { eventsOf } = notifyingServer('STIVh');
  expect(eventsOf('HSET', 'key', 'a,1:', 1, '', 2)).toEqual([
    '__subkeyspace@0__:key hset|4:a,1:,0:',
    '__subkeyevent@0__:hset 3:key|4:a,1:,0:',
    '__subkeyspaceitem@0__:key\na,1: hset',
    '__subkeyspaceitem@0__:key\n hset',
    '__subkeyspaceevent@0__:hset|key 4:a,1:,0:',
  ]);
  expect(eventsOf('HSET', 'two\nlines', 'f', 1).join()).not.toContain('subkeyspaceitem');
});

test.each([
  ['HDEL h a x b', ['hdel|1:a,1:b']],
  ['HSETNX h a 1', []],
  ['HSETNX h c 1', ['hset|1:c']],
  ['HINCRBY h a 1', ['hincrby|1:a']],
  ['HINCRBYFLOAT h a 1', ['hincrbyfloat|1:a']],
  ['HEXPIRE h 9 NX FIELDS 2 a b', ['hexpire|1:a']],
  ['HPERSIST h FIELDS 2 a b', ['hpersist|1:b']],
  ['HGETDEL h FIELDS 2 x a', ['hdel|1:a']],
  ['HGETEX h PXAT 1 FIELDS 1 a', ['hdel|1:a']],
  ['HSETEX h EX 9 FIELDS 1 c 1', ['hset|1:c', 'hexpire|1:c']],
])('%s names the fields that it changed', (command, messages) => {
  const { run, eventsOf } = notifyingServer('SA');
  run('HSET h a 1 b 2');
  run('HEXPIRE h 100 FIELDS 1 b');
  expect(eventsOf(command).map((line) => line.split(' ')[1])).toEqual(messages);
});

test('fields that expire together are in one message', () => {
  const { run, eventsOf, time } = notifyingServer('Sh');
  run('HSETEX h PX 5 FIELDS 2 a 1 b 2');
  run('DEBUG SET-ACTIVE-EXPIRE 0');
  time.advance(10);
  expect(eventsOf('HMGET h a b')).toEqual(['__subkeyspace@0__:h hexpired|1:a,1:b']);
});

test('HSETEX that replaces the last, expired field tells of no deleted key', () => {
  const { run, eventsOf, time } = notifyingServer('KA');
  for (const line of ['HSETEX h PX 5 FIELDS 1 a 1', 'EXPIRE h 100', 'DEBUG SET-ACTIVE-EXPIRE 0']) run(line);
  time.advance(10);
  expect(eventsOf('HSETEX h FNX FIELDS 1 a 2').map((line) => line.split(' ')[1])).toEqual(['hexpired', 'hset']);
  expect([run('HGET h a'), run('TTL h')]).toEqual(['2', -1]);
});
