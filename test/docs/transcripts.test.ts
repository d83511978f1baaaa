import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testServer } from '../support/test-server.ts';

test.each(['scripting.md', 'security.md'])('the example in docs/%s gives the replies that it shows', (name) => {
  const page = readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');
  const exchanges = [...page.matchAll(/^> (.*)\n(.*)$/gm)];
  const { run } = testServer();
  expect(exchanges).not.toEqual([]);
  for (const [, line, shown] of exchanges) {
    const reply = run(line);
    expect(reply instanceof Error ? `(error) ${reply.message}` : reply).toBe(shown.replaceAll('"', ''));
  }
});
