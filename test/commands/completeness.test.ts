import { expect, test } from 'vitest';
import { testServer } from '../support/test-server.ts';
import { REDIS_COMMANDS } from './redis-commands.ts';

test("the list is Redis 7.4's 250 commands, 379 with subcommands", () => {
  expect(REDIS_COMMANDS.filter((name) => !name.includes('|'))).toHaveLength(250);
  expect(new Set(REDIS_COMMANDS).size).toBe(379);
});

test('every command of Redis 7.4 is there', () => {
  const present = testServer().run('COMMAND LIST') as string[];
  expect(REDIS_COMMANDS.filter((name) => !present.includes(name))).toEqual([]);
});
