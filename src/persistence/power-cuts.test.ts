import { expect, test } from 'vitest';
import { diskServer, startedServer } from '../../test/support/disk-server.ts';
import { CRASHES, type Crash, SimulatedDisk } from '../../test/support/simulated-disk.ts';

type Server = ReturnType<typeof diskServer>;

/** Each write is a transaction that counts twice, so that a gap or a half shows. */
class Writer {
  readonly acknowledgedAtMs: number[] = [];
  sent = 0;
  readonly #server: Server;

  constructor(server: Server) {
    this.#server = server;
  }

  write(): void {
    const { client, time } = this.#server;
    client.write(`MULTI\r\nINCR count\r\nRPUSH list ${++this.sent}\r\nEXEC\r\n`);
    expect(client.read().at(-1)).toEqual([this.sent, this.sent]);
    this.acknowledgedAtMs.push(time.clock.nowMs());
  }

  async writeFor(count: number): Promise<void> {
    for (let i = 0; i < count; i++) {
      this.write();
      await this.#server.advance(400);
    }
  }
}

/** Crashes in every way before every change to the disk, and checks that each restart has the writes `promised`. */
async function crashEverywhere(
  config: string[],
  story: (server: Server, writer: Writer) => Promise<void>,
  promised: (crash: Crash, server: Server, writer: Writer) => number,
  restartConfig = config,
  disk = new SimulatedDisk(),
) {
  const server = diskServer(config, disk);
  const writer = new Writer(server);
  const images = new Map<string, { disk: SimulatedDisk; least: number; place: string }>();
  disk.beforeChange = (change, path) => {
    for (const crash of CRASHES) {
      const image = { disk: disk.after(crash), least: promised(crash, server, writer) };
      const key = JSON.stringify(image.disk.contents());
      if (image.least >= (images.get(key)?.least ?? 0))
        images.set(key, { ...image, place: `${crash} before ${change} of ${path}` });
    }
  };
  await server.start();
  await story(server, writer);
  disk.beforeChange('sync', 'the end');
  expect(images.size).toBeGreaterThan(10);
  for (const { disk: image, least, place } of images.values()) {
    const restarted = diskServer(restartConfig, image);
    await expect(restarted.start(), place).resolves.toBeUndefined();
    const count = Number(restarted.run('GET count'));
    expect(count, place).toBeGreaterThanOrEqual(least);
    expect(restarted.run('LRANGE list 0 -1'), place).toEqual(Array.from({ length: count }, (_, i) => `${i + 1}`));
    restarted.engine.close();
  }
}

async function saveAndRewrite(server: Server, writer: Writer): Promise<void> {
  await writer.writeFor(3);
  for (const command of ['BGSAVE', 'BGREWRITEAOF', 'SAVE', 'BGREWRITEAOF']) {
    writer.write();
    // Slow enough for writes to come in the middle.
    server.run(`CONFIG SET rdb-key-save-delay ${command === 'SAVE' ? 0 : 300_000}`);
    expect(await server.call(command)).toMatch(/OK|started/);
    await writer.writeFor(3);
  }
  expect([server.info('rdb_last_bgsave_status'), server.info('aof_last_bgrewrite_status')]).toEqual(['ok', 'ok']);
  expect([server.info('aof_rewrites'), server.info('aof_rewrite_in_progress')]).toEqual([2, 0]);
}

const SURVIVES_POWER_CUT_AFTER_MS = { always: 0, everysec: 1001, no: Number.POSITIVE_INFINITY };

test.each([
  ['always', 'yes'],
  ['always', 'no'],
  ['everysec', 'yes'],
  ['no', 'yes'],
] as const)('appendfsync %s keeps its promise at any crash, with aof-use-rdb-preamble %s', (policy, preamble) =>
  crashEverywhere(
    [`appendfsync ${policy}`, `aof-use-rdb-preamble ${preamble}`],
    saveAndRewrite,
    (crash, { time }, { acknowledgedAtMs }) => {
      const ageMs = crash === 'kill' ? 0 : SURVIVES_POWER_CUT_AFTER_MS[policy];
      return acknowledgedAtMs.filter((atMs) => time.clock.nowMs() - atMs >= ageMs).length;
    },
  ),
);

test('without an AOF, any crash leaves the last dump that was reported as saved, or a later one', () => {
  let saved = 0;
  const story = async (server: Server, writer: Writer) => {
    for (const command of ['SAVE', 'BGSAVE', 'SAVE', 'BGSAVE']) {
      await writer.writeFor(2);
      await server.call(command);
      expect(server.info('rdb_changes_since_last_save')).toBe(0);
      saved = writer.sent;
    }
  };
  return crashEverywhere(['appendonly no'], story, () => saved);
});

test('an AOF that is turned on, off and on again is never left unloadable', () => {
  let durable = 0;
  const story = async (server: Server, writer: Writer) => {
    server.run('CONFIG SET rdb-key-save-delay 300000');
    for (const value of ['yes', 'no', 'yes']) {
      writer.write();
      await server.call('CONFIG', 'SET', 'appendonly', value);
      await writer.writeFor(3);
      if (value === 'yes') durable = writer.sent - 3;
    }
  };
  return crashEverywhere(['appendonly no'], story, () => durable, ['appendonly yes']);
});

test.each(['dump', 'single AOF'])('a first start from a %s survives any crash', async (source) => {
  const old = await startedServer(['appendonly no']);
  old.client.write('SET count 2\r\nRPUSH list 1 2\r\n');
  await old.call('SAVE');
  const disk = new SimulatedDisk();
  disk.put(source === 'dump' ? '/data/dump.rdb' : '/data/appendonly.aof', old.disk.readText('/data/dump.rdb'));
  await crashEverywhere(
    [],
    async () => {},
    () => 2,
    [],
    disk,
  );
});
