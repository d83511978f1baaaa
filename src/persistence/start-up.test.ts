import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  AOF_DIRECTORY,
  DUMP,
  diskServer,
  FIRST_INCREMENT,
  MANIFEST,
  startedServer,
} from '../../test/support/disk-server.ts';
import { CRASHES, SimulatedDisk } from '../../test/support/simulated-disk.ts';
import { encodeCommand } from '../protocol/encode-command.ts';

const commands = (...lines: string[]) => lines.map((line) => encodeCommand(line.split(' ')).toString()).join('');
const LINE = 'file appendonly.aof.1.incr.aof seq 1 type i';

function diskWithAof(contents: string | Buffer, manifest = `${LINE}\n`): SimulatedDisk {
  const disk = new SimulatedDisk();
  disk.put(AOF_DIRECTORY, '');
  disk.put(MANIFEST, manifest);
  disk.put(FIRST_INCREMENT, contents);
  return disk;
}

async function expectRefusal(disk: SimulatedDisk, cause: RegExp, config: string[] = []) {
  const before = disk.contents();
  await expect(startedServer(config, disk)).rejects.toThrow(cause);
  expect(disk.contents()).toEqual(before);
}

test('an AOF that is cut anywhere loads up to its last whole command or transaction, and can be added to', async () => {
  const first = commands('SET a 1');
  const whole = `${first}#TS:1\r\n${commands('MULTI', 'INCR a', 'INCR a', 'EXEC')}`;
  for (let length = 0; length <= whole.length; length++) {
    const server = await startedServer([], diskWithAof(whole.slice(0, length) + '\0'.repeat(length % 3)));
    const expected = length === whole.length ? 3 : length >= first.length ? 1 : 0;
    expect(server.run('INCR a')).toBe(expected + 1);
    const again = await startedServer(['aof-load-truncated no'], server.disk.after('kill'));
    expect(again.run('INCR a')).toBe(expected + 2);
    for (const { engine } of [server, again]) engine.close();
  }
});

test.each([
  [`${commands('SET a 1')}!!!${commands('SET b 2')}`, /Bad file format.*incr\.aof at offset 27: expected '\*'/],
  [commands('SET a 1', 'bla x'), /Unknown command 'bla' reading.*at offset 27/],
  [commands('SET a 1 NOSUCHOPTION'), /'set' failed reading.*syntax error/],
  [commands('MULTI', 'SET a 1 NOSUCHOPTION', 'EXEC'), /'set' failed reading.*syntax error/],
  [commands('MULTI', 'SELECT 99', 'SET a 1', 'EXEC'), /DB index is out of range/],
  [commands('SET a'), /wrong number of arguments/],
  [commands('SELECT 99', 'SET a 1'), /DB index is out of range/],
  ['*0\r\n', /a command has no name/],
  ['*1\r\n$-4\r\n', /invalid bulk length/],
])('the AOF %j stops the start-up and is left alone', (contents, cause) => expectRefusal(diskWithAof(contents), cause));

test('a torn tail stops the start-up if it is not allowed, or more data follows', async () => {
  await expectRefusal(diskWithAof('*1\r\n'), /Unexpected end of file/, ['aof-load-truncated no']);
  const disk = diskWithAof('*1\r\n', `${LINE}\nfile next seq 2 type i\n`);
  disk.put(`${AOF_DIRECTORY}/next`, commands('SET a 1'));
  await expectRefusal(disk, /not the last file/);
});

test('a damaged tail within aof-load-corrupt-tail-max-size is cut off and kept', async () => {
  const tail = `${commands('MULTI', 'SET a 2')}!!!`;
  const contents = commands('SET a 1') + tail;
  await expectRefusal(diskWithAof(contents), /Bad file format/, [`aof-load-corrupt-tail-max-size ${tail.length - 1}`]);
  const { disk, run } = await startedServer([`aof-load-corrupt-tail-max-size ${tail.length}`], diskWithAof(contents));
  expect([run('GET a'), disk.readText(`${FIRST_INCREMENT}.cut-at-27`)]).toEqual(['1', tail]);
});

test('aof-load-corrupt-tail-max-size applies to each file', async () => {
  const disk = diskWithAof(`${commands('SET a 1')}!!!`, `${LINE}\nfile next seq 2 type i\n`);
  disk.put(`${AOF_DIRECTORY}/next`, commands('SET b 2'));
  const { run } = await startedServer(['aof-load-corrupt-tail-max-size 3'], disk);
  expect(run('MGET a b')).toEqual(['1', '2']);
});

test('the commands that a damaged length swallows are kept in a file', async () => {
  const damaged = `*3\r\n$3\r\nSET\r\n$1\r\na\r\n$900\r\nv\r\n${commands('SET b 2')}`;
  const { disk } = await startedServer([], diskWithAof(damaged));
  expect(disk.readText(`${FIRST_INCREMENT}.cut-at-0`)).toBe(damaged);
});

test('a damaged AOF loads or is refused with its name, and never anything else', async () => {
  const whole = Buffer.from(commands('SELECT 1', 'SET a 1', 'MULTI', 'RPUSH l x y', 'HSET h f v', 'EXEC', 'DEL a'));
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.constantFrom(...Buffer.from('*$#-09\r\n\0x'))));
  const property = fc.asyncProperty(edits, async (changes) => {
    const bytes = Buffer.from(whole);
    for (const [at, byte] of changes.slice(0, 3)) bytes[at] = byte;
    const server = diskServer([], diskWithAof(bytes));
    const outcome = await server.start().then(
      () => server.run('PING'),
      (error) => error.message,
    );
    expect(outcome).toMatch(/^PONG$|append only file .*incr\.aof at offset \d+/);
    server.engine.close();
  });
  await fc.assert(property, { seed: 5, numRuns: 150 });
});

test.each([
  ['', /empty AOF manifest/],
  [`${LINE}\n${LINE}\n`, /non-monotonic sequence number, at line 2/],
  ['file ../dump.rdb seq 1 type b\n', /can't be a path/],
  ['file a seq 1 type x\n', /Unknown AOF file type/],
  ['file a seq 1\n', /Invalid AOF manifest file format/],
  ['file gone seq 1 type b\n', /gone .*No such file or directory/],
])('the manifest %j is refused', (manifest, cause) => expectRefusal(diskWithAof('', manifest), cause));

test('a manifest that an editor has saved reads as a clean one', async () => {
  const disk = diskWithAof(commands('SET a 1'), `\xef\xbb\xbf# mine\r\n${LINE}\r\n\r\n`);
  expect((await startedServer([], disk)).run('GET a')).toBe('1');
});

test('files without their manifest are not overwritten', () => {
  const disk = diskWithAof(commands('SET a 1'));
  disk.remove(MANIFEST);
  return expectRefusal(disk, /manifest .* is missing/);
});

test('a damaged dump stops the start-up, naming file, cause and offset', async () => {
  const server = await startedServer(['appendonly no']);
  server.run('SET key value');
  await server.call('SAVE');
  const disk = server.disk.after('kill');
  disk.put(DUMP, disk.readText(DUMP).replace('value', 'valve'));
  await expectRefusal(disk, /dump\.rdb: RDB CRC error.* at offset \d+/, ['appendonly no']);
});

test('a dump drops its expired keys, and an AOF none, since a PERSIST may follow', async () => {
  const server = await startedServer();
  server.client.write('SET kept v PX 50\r\nSET gone v PX 50\r\n');
  for (const command of ['SAVE', 'BGREWRITEAOF', 'PERSIST kept']) await server.call(command);
  const later = async (config: string[]) => {
    const restarted = diskServer(config, server.disk.after('kill'));
    restarted.time.jump(1000);
    await restarted.start();
    return [restarted.info('rdb_last_load_keys_expired'), restarted.run('KEYS *')];
  };
  expect(await later([])).toEqual([0, ['kept']]);
  expect(await later(['appendonly no'])).toEqual([2, []]);
});

test('a dump that is foreign to the AOF stops the start-up, unless appendonly is set', async () => {
  const server = await startedServer();
  server.run('SET k backup');
  await server.call('SAVE');
  const backup = server.disk.readText(DUMP);
  server.run('SET k newer');
  await server.call('SAVE');
  const restored = () => {
    const disk = server.disk.after('kill');
    disk.put(DUMP, backup);
    return disk;
  };
  await expectRefusal(restored(), /dump\.rdb was not written beside the AOF \/data\/appendonlydir.*--appendonly yes/);
  expect((await startedServer(['appendonly yes'], restored())).run('GET k')).toBe('newer');
  expect((await startedServer(['appendonly no'], restored())).run('GET k')).toBe('backup');
});

test.each(['BGSAVE', 'SHUTDOWN', 'FLUSHALL'])(
  '%s keeps a dump that the server neither wrote nor loaded',
  async (command) => {
    const source = await startedServer();
    source.run('SET k backup');
    await source.call('SAVE');
    const backup = source.disk.readText(DUMP);
    const disk = diskWithAof(commands('SET k newer'));
    disk.put(DUMP, backup);
    const server = await startedServer(['appendonly yes'], disk);
    expect(server.log.join('\n')).toMatch(/Loading the AOF and not \/data\/dump.rdb/);
    const images: SimulatedDisk[] = [];
    disk.beforeChange = () => images.push(...CRASHES.map((crash) => disk.after(crash)));
    await server.call(command);
    expect(disk.readText(`${DUMP}.kept-1`)).toBe(backup);
    expect(disk.readText(DUMP)).not.toBe(backup);
    for (const image of images) expect(Object.values(image.contents())).toContain(backup);
  },
);

test('a dump that appears under a running server is kept too, and its own dumps never are', async () => {
  const first = await startedServer();
  await first.call('SAVE');
  const { call, disk } = await startedServer(['enable-protected-configs yes'], first.disk.after('kill'));
  const kept = () => Object.entries(disk.contents()).filter(([path]) => path.includes('.kept-'));
  for (const name of ['dump.rdb', 'other.rdb', 'dump.rdb']) {
    expect(await call('CONFIG', 'SET', 'dbfilename', name)).toBe('OK');
    expect(await call('SAVE')).toBe('OK');
  }
  expect(kept()).toEqual([]);
  for (const backup of ['one', 'two']) {
    disk.put(DUMP, backup);
    await call('SAVE');
  }
  expect(kept()).toEqual([
    [`${DUMP}.kept-1`, 'one'],
    [`${DUMP}.kept-2`, 'two'],
  ]);
});

test('a dump that was saved while the AOF was off is foreign until the AOF is on again', async () => {
  const server = await startedServer();
  for (const command of ['CONFIG SET appendonly no', 'SET k v', 'SAVE']) await server.call(command);
  await expectRefusal(server.disk.after('kill'), /Can't tell which data to load/);
  await server.call('CONFIG SET appendonly yes');
  expect((await startedServer([], server.disk.after('power'))).run('GET k')).toBe('v');
});

test('clients get LOADING from before the start-up until its end, and the replay counts in no statistics', async () => {
  const server = diskServer(['key-load-delay 100000'], diskWithAof(commands('SET a 1', 'SET b 2')));
  expect(server.run('SET a 0')).toEqual(new Error('LOADING Redis is loading the dataset in memory'));
  const started = server.start();
  await server.settle();
  expect(server.run('GET a')).toBeInstanceOf(Error);
  expect([server.info('loading'), server.info('loading_total_bytes')]).toEqual([1, 54]);
  await server.advance(400);
  await started;
  expect(server.run('MGET a b')).toEqual(['1', '2']);
  expect(server.run('INFO commandstats')).toMatch(/cmdstat_set:calls=0,/);
  expect(server.info('rdb_changes_since_last_save')).toBe(0);
});

test('under the defaults, the keys of DEBUG POPULATE survive a clean restart', async () => {
  const server = await startedServer();
  server.run('DEBUG POPULATE 100');
  await server.call('SHUTDOWN');
  const again = await startedServer([], server.disk.after('kill'));
  expect(again.run('DBSIZE')).toBe(100);
});
