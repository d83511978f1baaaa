import { expect, onTestFinished, test } from 'vitest';
import { describeWithRedis } from '../support/interop.ts';
import { type Plain, plain, readInfo } from '../support/replies.ts';
import { startRedis } from '../support/server-process.ts';
import { testServer } from '../support/test-server.ts';

type Docs = Record<string, { since: string; group: string; subcommands?: Docs }>;
type Row = [string, number, string[], number, number, number, string[], string[], { notes?: string }[], Row[]];

/** What Redis changed between 7.0 and 7.4. Against 7.4, nothing is excused. */
const CHANGED_AFTER_7_0: Record<string, string> = {
  arity: 'command|getkeys command|getkeysandflags zrank zrevrank',
  flags:
    'blmove blpop brpop brpoplpush bzpopmax bzpopmin cluster|shards cluster|slots psubscribe ssubscribe subscribe wait',
  categories: 'wait',
  tips: 'acl|deluser acl|save acl|setuser client|setname config|resetstat config|rewrite latency|reset msetnx randomkey scan',
  keySpecs: 'sinterstore',
  since: 'client|pause',
};

/** The facts about every command and subcommand, from COMMAND and COMMAND DOCS in RESP3. */
function factsByName(table: Plain | undefined, docs: Plain | undefined) {
  const factsOf = (rows: Row[], docs: Docs): [string, Record<string, unknown>][] =>
    rows.flatMap(([name, arity, flags, first, last, step, categories, tips, specs, subcommands]) => {
      const { since, group, subcommands: subcommandDocs = {} } = docs[name];
      const keySpecs = specs.map(({ notes: _, ...spec }) => spec);
      const facts = { arity, flags, keys: [first, last, step], categories, tips, keySpecs, since, group };
      return [[name, facts], ...factsOf(subcommands, subcommandDocs)];
    });
  return new Map(factsOf(table as Row[], docs as Docs));
}

describeWithRedis('the command table', () => {
  test("describes each command as Redis's does", async () => {
    const redis = await startRedis();
    onTestFinished(async () => void (await redis.stop()));
    const connection = await redis.connect();
    const isOlder = (await readInfo(connection, 'server')).redis_version.startsWith('7.0.');
    await connection.call('HELLO', '3');
    const theirs = factsByName(
      plain(await connection.call('COMMAND')),
      plain(await connection.call('COMMAND', 'DOCS')),
    );
    const { run } = testServer();
    run('HELLO 3');

    const shared = [...factsByName(run('COMMAND'), run('COMMAND DOCS'))].filter(([name]) => theirs.has(name));
    expect(shared.length).toBeGreaterThan(200);
    for (const [name, facts] of shared) {
      for (const [fact, value] of Object.entries(facts)) {
        if (isOlder && CHANGED_AFTER_7_0[fact]?.split(' ').includes(name)) continue;
        expect.soft(value, `${fact} of ${name}`).toEqual(theirs.get(name)?.[fact]);
      }
    }
  });
});
