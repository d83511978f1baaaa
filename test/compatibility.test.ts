import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { splitWords } from '../src/protocol/words.ts';
import type { Plain } from './support/replies.ts';
import { testServer } from './support/test-server.ts';

interface CompatibilityCase {
  name: string;
  command: string[];
  result: Plain[];
  tags?: 'standalone' | 'cluster';
  /** Bytes are written as escapes, outside quotes. */
  command_binary?: boolean;
  sort_result?: boolean;
  float_result?: boolean;
}

interface Regression {
  id: string;
  commands: string[][];
  /** In RESP, or null for any reply. */
  expected: (string | null)[];
}

function describeCases<Case>(file: string, body: (cases: Case[]) => void): void {
  const url = new URL(`../../shared/data/${file}`, import.meta.url);
  if (existsSync(url)) describe(file, () => body(JSON.parse(readFileSync(url, 'utf8'))));
  else test.skip(`${file} (needs ../shared/data)`);
}

/** Runs a command, and lets it time out if it blocks. */
function ask({ client, time }: ReturnType<typeof testServer>, words: string[]): void {
  client.send(...(words.length === 1 ? words : words.map((word) => Buffer.from(word, 'latin1'))));
  for (let ms = 0; client.connection.client.wait && ms < 10_000; ms += 50) time.advance(50);
}

function wordsOf(line: string, isBinary = false): string[] {
  const quoted = isBinary ? line.replace(/"[^"]*"|[^ ]+/g, (word) => (word[0] === '"' ? word : `"${word}"`)) : line;
  return splitWords(quoted) ?? [];
}

function comparable(reply: Plain, options: CompatibilityCase): Plain {
  if (options.float_result && typeof reply === 'string' && /^\d+\.\d+$/.test(reply)) return Number(reply).toFixed(4);
  if (!Array.isArray(reply)) return reply;
  const items = reply.map((item) => comparable(item, options));
  return options.sort_result ? items.sort() : items;
}

describeCases<CompatibilityCase>('compat-cases/cts.json', (cases) => {
  test.each(cases.filter(({ tags }) => tags !== 'cluster'))('$name', (each) => {
    const server = testServer();
    const replies = each.command.map((line) => {
      ask(server, wordsOf(line, each.command_binary));
      return comparable(server.client.read()[0], each);
    });
    expect(replies).toEqual(each.result.slice(0, replies.length).map((result) => comparable(result, each)));
  });
});

describeCases<Regression>('regressions.json', (cases) => {
  test.each(cases)('$id', ({ commands, expected }) => {
    const server = testServer();
    const replies = commands.map((words) => {
      ask(server, words);
      return server.client.readRaw();
    });
    expect(replies).toEqual(expected.map((reply) => reply ?? expect.stringMatching(/^[^-]/)));
  });
});
