import { expect, test } from 'vitest';
import { expectAllOrNothing, expectEffectsToMatch, nameOf, tightServer } from '../support/refused-memory.ts';
import { testServer } from '../support/test-server.ts';

// Any folder may have a write-cases.ts that exports `writeCases`.
const tables = import.meta.glob(['./write-cases.ts', '../../src/**/write-cases.ts'], { eager: true });
const cases = Object.values(tables).flatMap(({ writeCases }) => writeCases.map((each) => [nameOf(each), each]));

/** Functions are not kept in the arena, and the others delete as DEL does. */
const WITHOUT_CASE = [
  ...['function|load', 'function|delete', 'function|flush', 'function|restore'],
  ...['migrate', 'trimslots', 'cluster|flushslot'],
];

test('every write command has a case', () => {
  const covered = new Set([...WITHOUT_CASE, ...cases.flatMap(([name]) => [name, name.split('|')[0]])]);
  const writes = testServer().engine.commands.all.filter((command) => command.isWrite);
  expect(writes.map(({ name }) => name).filter((name) => !covered.has(name))).toEqual([]);
});

test.each(cases)('%s is all or nothing when memory runs out', (_name, writeCase) => {
  expectAllOrNothing(writeCase);
});

test('SPOP needs no memory, even where it would make a smaller set of what is left', () => {
  const { run, runShortOfMemory } = tightServer();
  run('SADD', 'k', ...Array.from({ length: 200 }, (_, index) => `m${index}`));
  expect(runShortOfMemory('SPOP k 190')).toMatch(/^\*190/);
  expect(run('OBJECT ENCODING k')).toBe('hashtable');
});

const LONG = 'x'.repeat(200);

test.each([
  [[`MSET a 1 b ${LONG}`, `MSET a ${LONG} b 2 c ${LONG} d 4`]],
  [['ZADD z 1 a', `ZADD z 0 a 2 b 3 ${'m'.repeat(60)} 4 ${'n'.repeat(60)}`]],
  [['HSET h a 1', `HSET h a 2 b ${'m'.repeat(60)} c ${'n'.repeat(60)}`]],
  [['RPUSH l a', 'EXPIRE l 9', `RPUSH l b ${LONG} ${LONG}`]],
  [['SET k v', `SET k ${LONG} EX 9`]],
  [['SET k v', `GETEX k EX 9`]],
  [['SET k v EX 9', 'COPY k to DB 1']],
])('a write that is refused what it had reserved propagates exactly what it changed: %#', (writeCase) => {
  expectEffectsToMatch(writeCase);
});
