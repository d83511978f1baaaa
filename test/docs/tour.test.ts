import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createServer } from '../../src/index.ts';
import { startCluster, startSentinel } from '../../src/testing/index.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';

const PAGE = new URL('../../docs/tour.md', import.meta.url);
const page = readFileSync(PAGE, 'utf8');
const quoted = (cell) => Array.from(cell.matchAll(/`(.*?)`/g), ([, text]) => text);
const rows = Array.from(page.matchAll(/^\| ([A-Z].*?) +\|.*?\|(.*?)\|(.*)\|$/gm), ([, topic, commands, sight]) => ({
  topic,
  commands: quoted(commands).map((line) => line.split(' ')),
  sight: quoted(sight)[0],
}));
const TOPOLOGIES = {
  Sentinel: (log) => startSentinel({ log }),
  Cluster: (log) => startCluster({ replicas: 1, log }),
};

test('the tour links to code that exists', () => {
  const paths = Array.from(page.matchAll(/\]\((\.\..*?)\)/g), ([, path]) => path);
  expect(paths.filter((path) => existsSync(new URL(path, PAGE)))).toEqual(paths);
  expect(rows).toHaveLength(11);
});

test.each(rows.filter(({ topic }) => !TOPOLOGIES[topic]))('the tour shows $topic', async ({ commands, sight }) => {
  await using server = await createServer({ dir: scratchDirectory() });
  let reply: unknown;
  for (const command of commands) reply = await server.call(...command);
  expect(String(reply)).toContain(sight);
});

test.each(rows.filter(({ topic }) => TOPOLOGIES[topic]))(
  'the tour shows $topic',
  async ({ topic, commands, sight }) => {
    let log = '';
    await using topology = await TOPOLOGIES[topic]((line) => {
      log += line;
    });
    await topology.nodes.at(-1).call(...commands[0]);
    await expect.poll(() => log, { timeout: 30_000 }).toContain(sight);
  },
);
