import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { EmbeddedServer } from '../../src/index.ts';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { createServer } from '../support/embedded-server.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';

// Each folder here is what one release stored, with reads and the replies that it gave to them, as latin1.
const HERE = fileURLToPath(new URL('.', import.meta.url));
const RELEASES = readdirSync(HERE).filter((name) => !name.includes('.'));

async function replayReads(server: EmbeddedServer, release: string): Promise<void> {
  const recordings = gunzipSync(readFileSync(join(HERE, release, 'reads.jsonl.gz'))).toString();
  const steps: [string[], string][] = recordings
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).steps);
  expect(steps.length).toBeGreaterThan(20);
  const stream = server.connect();
  for (const [command, reply] of steps) {
    stream.write(encodeCommand(command.map((word) => Buffer.from(word, 'latin1'))));
    const [bytes] = await once(stream, 'data');
    expect(bytes.toString('latin1'), command.slice(0, 2).join(' ')).toBe(reply);
  }
  stream.destroy();
}

describe.each(RELEASES)('the data of %s', (release) => {
  function copy(without?: string): string {
    const dir = scratchDirectory();
    cpSync(join(HERE, release), dir, { recursive: true });
    if (without) rmSync(join(dir, without), { recursive: true });
    return dir;
  }

  test.each([
    ['whole', undefined],
    ['from its AOF alone', 'dump.rdb'],
    ['from its dump alone', 'appendonlydir'],
  ])('opens %s, and again after it has been written anew', async (_, without) => {
    const dir = copy(without);
    for (const appendonly of [undefined, undefined, false]) {
      await using server = await createServer({ dir, config: { appendonly } });
      await replayReads(server, release);
    }
    expect(readdirSync(dir).filter((name) => name.includes('.kept-'))).toEqual([]);
  });

  test('opens as the cluster node that it was', async () => {
    const dir = copy();
    const [id] = readFileSync(join(dir, 'nodes.conf'), 'latin1').split(' ');
    await using server = await createServer({ dir, config: { 'cluster-enabled': 'yes' } });
    expect(await server.call('CLUSTER', 'NODES')).toMatch(new RegExp(`^${id} .* myself,master .* 0-16383\n$`));
  });
});
