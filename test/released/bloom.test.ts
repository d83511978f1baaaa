import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { createServer } from '../support/embedded-server.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';
import { load, save } from '../support/snapshots.ts';
import { testServer } from '../support/test-server.ts';

const RELEASE = fileURLToPath(new URL('aee7527', import.meta.url));
const items = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const PROBES = items('probe', 20_000);

function copy(without: string): string {
  const dir = scratchDirectory();
  cpSync(RELEASE, dir, { recursive: true });
  rmSync(join(dir, without), { recursive: true });
  return dir;
}

const isPrivate = async (server, key) => (await server.call('BF.DEBUG', key))[1].includes('hashwidth:32');

test("replaying the release's AOF gives the filter of its dump, with the same false positives", async () => {
  await using fromAof = await createServer({ dir: copy('dump.rdb'), config: { 'bf-initial-size': 5 } });
  await using fromDump = await createServer({ dir: copy('appendonlydir') });
  for (const key of ['tail:bloom', 'tail:bloom-default'])
    expect(await fromAof.call('BF.DEBUG', key)).toEqual(await fromDump.call('BF.DEBUG', key));
  const answers = await fromAof.call('BF.MEXISTS', 'tail:bloom', ...PROBES);
  expect(answers).toContain(1);
  expect(answers).toEqual(await fromDump.call('BF.MEXISTS', 'tail:bloom', ...PROBES));
});

test.each(['yes', 'no'])(
  "old filters grow beside new ones in Redis's format, with a preamble: %s",
  async (preamble) => {
    const options = { dir: copy('dump.rdb'), config: { 'aof-use-rdb-preamble': preamble } };
    const keys = ['base:bloom', 'tail:bloom', 'new'];
    for (let start = 0; start < 4; start++) {
      await using server = await createServer(options);
      for (const key of keys) {
        await server.call('BF.MADD', key, ...items(`start${start}:`, 400));
        for (let earlier = 0; earlier <= start; earlier++)
          expect(await server.call('BF.MEXISTS', key, ...items(`start${earlier}:`, 400))).not.toContain(0);
        expect(await isPrivate(server, key)).toBe(key !== 'new');
      }
      expect(await server.call('BF.MEXISTS', 'base:bloom', ...items('in', 300))).not.toContain(0);
      if (start !== 1) continue;
      await server.call('BGREWRITEAOF');
      await expect.poll(() => server.call('INFO', 'persistence')).toMatch(/aof_rewrite_in_progress:0/);
    }
  },
);

test('an AOF of the release without a preamble gives private filters too', async () => {
  const dir = copy('dump.rdb');
  const log = join(dir, 'appendonlydir', 'appendonly.aof.2');
  writeFileSync(`${log}.base.rdb`, '');
  writeFileSync(
    `${log}.incr.aof`,
    Buffer.concat([encodeCommand(['BF.ADD', 'f', 'a']), encodeCommand(['COPY', 'f', 'g'])]),
  );
  await using server = await createServer({ dir });
  expect([await isPrivate(server, 'g'), await server.call('BF.EXISTS', 'g', 'a')]).toEqual([true, 1]);
});

test('a private filter moves through BF.SCANDUMP and BF.LOADCHUNK, and is saved again', () => {
  const [{ engine, run }, later] = [testServer({ replays: false }), testServer({ replays: false })];
  load(engine, readFileSync(join(RELEASE, 'dump.rdb')));
  for (let chunk = run('BF.SCANDUMP base:bloom 0'); chunk[0] !== 0; chunk = run('BF.SCANDUMP', 'base:bloom', chunk[0]))
    expect(run('BF.LOADCHUNK', 'twin', ...chunk)).toBe('OK');
  load(later.engine, save(engine));
  expect(later.run('DUMP twin')).toBe(run('DUMP base:bloom'));
});
