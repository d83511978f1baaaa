import { expect, onTestFinished, test, vi } from 'vitest';
import { Draw, KINDS } from '../../../test/differential/draw.ts';
import { GENERATORS } from '../../../test/differential/families/index.ts';
import { scriptedTarget } from '../../../test/support/scripted-target.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { command } from '../../engine/dispatch/command.ts';
import { firstKey } from '../../engine/dispatch/key-spec.ts';
import { KeyTable } from '../../keyspace/key-table.ts';
import { StringType } from '../../values/string/string-value.ts';

const CALLS_PER_COMMAND = 25;
/** As in Redis, key patterns do not limit commands that range over a whole database. */
const WHOLE_DATABASE = ['keys', 'scan', 'randomkey'];
/** It only refreshes a cached count, which Redis lets a reader do. */
const WRITES_AS_READER = ['pfcount'];
/** For commands that refuse any call made from their syntax before they open a key. */
const VALID_SYNTAXES = { 'cf.reserve': 'key 100', 'ts.createrule': 'key key AGGREGATION AVG 10', vrange: 'key - +' };
const FILLERS = {
  string: ['SET', '1'],
  list: ['RPUSH', '1', '2'],
  hash: ['HSET', 'a', '1'],
  set: ['SADD', '1', '2'],
  zset: ['ZADD', '1', 'a'],
  stream: ['XADD', '*', 'a', '1'],
};

/** A call made from the documented syntax, for a command that the differential test has no generator for. */
function argumentsFromSyntax(syntax, draw) {
  let text = syntax.replaceAll('...', '');
  const choice = /<([^<>]*)>/;
  const option = /\[([^[\]]*)\]/;
  const pickOne = (_, inner) => draw.pick(inner.split('|'));
  const pickOrSkip = (_, inner) => (draw.chance(0.3) ? pickOne(_, inner) : '');
  // Innermost first, so that a bar always belongs to the brackets around it.
  while (/[<[]/.test(text)) {
    const start = text.search(/[<[][^<[]*$/);
    const rest = text.slice(start);
    text = text.slice(0, start) + (rest[0] === '<' ? rest.replace(choice, pickOne) : rest.replace(option, pickOrSkip));
  }
  const wordFor = (word) => {
    if (/^(key|source|destination)$/.test(word)) return draw.key();
    if (word === '""') return '';
    if (word === 'host') return '127.0.0.1';
    return /^[a-z]/.test(word) ? draw.pick([1, 1, 0.5]) : word;
  };
  return text.split(' ').filter(Boolean).map(wordFor);
}

function sampleCall({ name, spec: { syntax = '' } }, draw) {
  const args = GENERATORS.get(name)?.args(draw) ?? argumentsFromSyntax(VALID_SYNTAXES[name] ?? syntax, draw);
  return [
    ...name.split('|'),
    ...args.flat(Infinity).map((part) => String(typeof part === 'object' ? part.fixed : part)),
  ];
}

/** Runs calls, each on a connection of its own, and sees which keys they look up and which they change. */
function observedServer(features) {
  const server = testServer({ features, replays: false, dialer: scriptedTarget(() => '+OK\r\n').dialer });
  const { executor, keyspace } = server.engine;
  const opened = new Set();
  const changed = new Set();
  const { find } = KeyTable.prototype;
  const spy = vi.spyOn(KeyTable.prototype, 'find').mockImplementation(function (key, hash) {
    if (executor.depth > 0) opened.add(String(key));
    return find.call(this, key, hash);
  });
  onTestFinished(() => spy.mockRestore());
  keyspace.gate.keyChanged.listen((_db, key) => changed.add(String(key)));

  function callAs(rules, words) {
    expect(server.run('ACL', 'SETUSER', 'probe', 'reset', 'on', 'nopass', '+@all', '&*', ...rules)).toBe('OK');
    const client = server.connect();
    client.run('AUTH probe any');
    opened.clear();
    changed.clear();
    spy.mockClear();
    client.send(...words);
    const [reply] = client.read();
    client.disconnect();
    const isRefused = reply instanceof Error && /^NOPERM|ACL permissions/.test(reply.message);
    return { opened: [...opened], changed: [...changed], isRefused };
  }

  function fill() {
    server.run('FLUSHALL');
    for (const kind of KINDS)
      for (const n of [0, 1, 2]) server.run(FILLERS[kind][0], `${kind}:${n}`, ...FILLERS[kind].slice(1));
  }
  return { commands: server.engine.commands.all, callAs, fill };
}

/** Rules that allow every argument as a key, but for one. */
function allBut(key, words) {
  const others = words.filter((word) => word !== key && /^[!-~]*$/.test(word));
  return others.map((word) => `~${word.replace(/[*?[\\]/g, '\\$&')}`);
}

function faultsOf(subject, { callAs, fill }) {
  const draw = new Draw(subject.name.length, true);
  let hasOpened = false;
  fill();
  for (let i = 0; i < CALLS_PER_COMMAND; i++) {
    const words = sampleCall(subject, draw);
    const { opened, changed } = callAs(['~*'], words);
    hasOpened ||= opened.length > 0;
    for (const key of opened) if (!callAs(allBut(key, words), words).isRefused) return [`opens ${key} unchecked`];
    for (const key of WRITES_AS_READER.includes(subject.name) ? [] : changed)
      if (!callAs(['%R~*', ...allBut(key, words)], words).isRefused) return [`lets a reader change ${key}`];
  }
  const hasKeys = subject.keySpecs.some(({ flags }) => !flags.includes('not_key'));
  return hasKeys && !hasOpened ? ['was never seen to open a key, and needs a generator'] : [];
}

/** By the name of the command. Scripts open keys only through other commands, and administrators are trusted. */
function findFaults(features, isWanted = (_name) => true) {
  const server = observedServer(features);
  const subjects = server.commands.filter(
    (subject) => subject.run && !subject.has('admin') && subject.group !== 'scripting' && isWanted(subject.name),
  );
  return subjects.flatMap((subject) => {
    if (WHOLE_DATABASE.includes(subject.name)) return [];
    return faultsOf(subject, server).map((fault) => `${subject.name} ${fault}`.replace(/\S+:\d/, 'a key'));
  });
}

test('every command is checked by ACL on every key that it touches', { timeout: 60_000 }, () => {
  expect(findFaults([])).toEqual([]);
});

test.each(['KEYS', 'AUTH keys KEYS', 'AUTH2 keys keys COPY KEYS', 'KEYS keys', 'KEYS auth'])(
  'MIGRATE is checked on the keys after %s',
  (options) => {
    const { callAs, fill } = observedServer([]);
    const words = ['MIGRATE', '127.0.0.1', '1', '', '0', '1', ...options.split(' '), 'list:0', 'set:0'];
    fill();
    for (const key of ['list:0', 'set:0']) expect(callAs(allBut(key, words), words).isRefused).toBe(true);
    expect(callAs(['~*'], words).opened).toEqual(expect.arrayContaining(['list:0', 'set:0']));
  },
);

test('a command that hides a key, or a write, from ACL is named', () => {
  const common = {
    summary: '',
    syntax: 'key key',
    since: '1.0.0',
    arity: 3,
    flags: [],
    keys: firstKey('RO', 'access'),
  };
  const faulty = [
    command({ ...common, name: 'x.peek', run: ({ args, db, reply }) => reply.boolean(db.holds(args.at(2))) }),
    command({
      ...common,
      name: 'x.drop',
      flags: ['may_replicate'],
      run: ({ args, db, reply }) => reply.boolean(db.delete(args.at(1))),
    }),
    command({ ...common, name: 'x.idle', run: ({ reply }) => reply.ok() }),
    command({
      ...common,
      name: 'x.fair',
      run: ({ args, db, reply }) => reply.boolean(!!db.read(args.at(1), StringType)),
    }),
  ];
  const feature = { install: ({ commands }) => commands.add('generic', faulty) };
  expect(findFaults([feature], (name) => name.startsWith('x.'))).toEqual([
    'x.peek opens a key unchecked',
    'x.drop lets a reader change a key',
    'x.idle was never seen to open a key, and needs a generator',
  ]);
});
