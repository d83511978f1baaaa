import { expect, test } from 'vitest';
import { testServer } from '../support/test-server.ts';
import { REDIS_COMMANDS } from './redis-commands.ts';

/** A container stands for its subcommands too. */
const NOT_BUILT = {
  cluster: 'migrate',
};

test("the list is Redis 7.4's 250 commands, 379 with subcommands", () => {
  expect(REDIS_COMMANDS.filter((name) => !name.includes('|'))).toHaveLength(250);
  expect(new Set(REDIS_COMMANDS).size).toBe(379);
});

test('every command of Redis 7.4 is there, except exactly those listed as not built', () => {
  const present = testServer().run('COMMAND LIST') as string[];
  const listed = Object.values(NOT_BUILT).flatMap((names) => names.split(' '));
  const isListed = (name: string) => listed.includes(name) || listed.includes(name.split('|')[0]);
  expect({
    missing: REDIS_COMMANDS.filter((name) => !present.includes(name) && !isListed(name)),
    builtButListed: present.filter(isListed),
  }).toEqual({ missing: [], builtButListed: [] });
});
