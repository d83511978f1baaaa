import { appendFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { encodeCommand } from '../../src/protocol/encode-command.ts';
import { createServer } from '../../src/server/create-server.ts';
import { runRespite } from '../support/run-program.ts';
import { scratchDirectory } from '../support/scratch-directory.ts';

const resp = (...lines) => lines.map((line) => Buffer.from(encodeCommand(line.split(' ')))).join('');

async function inspect(path) {
  const { stdout, stderr } = await runRespite(['inspect', path, '-f', 'json']);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

function filesIn(dir) {
  return readdirSync(dir, { recursive: true }).map((name) => {
    const stats = statSync(join(dir, name));
    return [name, stats.mtimeMs, stats.isFile() && readFileSync(join(dir, name), 'latin1')];
  });
}

test("a running server's directory is read from its AOF, which is newer than its dump", async () => {
  const dir = scratchDirectory();
  const server = await createServer({ dir, config: { databases: 100, appenddirname: 'log' } });
  onTestFinished(server.close);
  for (const line of ['MSET a 1 gone 2', 'SAVE', 'DEL gone', 'SET b 1 EX 3600', 'SELECT 99', 'RPUSH l x'])
    await server.call(...line.split(' '));
  const expected = {
    keys: 3,
    databases: [
      { db: 0, keys: 2 },
      { db: 99, keys: 1 },
    ],
    expiry: { keys: 1, overdue: 0 },
  };
  expect(await inspect(dir)).toMatchObject({ ...expected, notes: ['The AOF was read, not dump.rdb.'] });
  for (const path of ['log', 'log/appendonly.aof.manifest'])
    expect(await inspect(join(dir, path))).toMatchObject(expected);
  expect(await inspect(join(dir, 'log/appendonly.aof.1.incr.aof'))).toMatchObject({
    notes: [expect.stringContaining('only one file')],
  });
});

test('a directory without an AOF is read from its dump', async () => {
  const dir = scratchDirectory();
  const server = await createServer({ dir, config: { appendonly: false, dbfilename: 'mine.rdb' } });
  await server.call('SET', 'a', 1);
  await server.close();
  expect(await inspect(dir)).toMatchObject({ keys: 1, source: join(dir, 'mine.rdb'), notes: [] });
});

test('a torn AOF is reported, and no file is made or changed', async () => {
  const dir = scratchDirectory({ 'appendonly.aof': resp('SET a 1', 'MULTI', 'SET b 2') });
  appendFileSync(join(dir, 'appendonly.aof'), `*3\r\n$3\r\nSET\r\n$900\r\nc\r\n${resp('SET d 4')}`);
  const before = filesIn(dir);
  expect(await inspect(dir)).toMatchObject({ keys: 1, notes: [expect.stringContaining('unfinished command')] });
  expect((await runRespite(['inspect', dir, '-o', join(dir, 'appendonly.aof')])).stderr).toContain('would overwrite');
  expect(filesIn(dir)).toEqual(before);
});

test('an AOF is known by its contents under any name', async () => {
  const dir = scratchDirectory({ copy: resp('SELECT 0', 'SADD s a b') });
  expect(await inspect(join(dir, 'copy'))).toMatchObject({ types: [{ type: 'set', keys: 1 }] });
});

test.each([
  [{ 'notes.txt': '' }, 'holds no dump and no AOF'],
  [{ 'a.rdb': '', 'b.rdb': '' }, 'holds several sets of data'],
  [{ 'a.aof': `${resp('SET a 1')}junk\r\n${resp('SET b 1')}` }, 'Bad file format'],
  [{ 'a.aof.manifest': 'file a.aof.1.incr.aof seq 1 type i\n' }, "a.aof.1.incr.aof can't be opened"],
])('a directory with %j is refused', async (files, cause) => {
  expect(await runRespite(['inspect', scratchDirectory(files)])).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});
