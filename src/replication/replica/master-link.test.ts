import { expect, test } from 'vitest';
import type { Machine } from '../../../test/simulation/machine.ts';
import { addServer, infoField } from '../../../test/simulation/replication-links.ts';
import { type Simulation, simulate } from '../../../test/simulation/simulation.ts';
import { Snapshot } from '../../keyspace/snapshot/snapshot.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';
import { RdbFormat } from '../../rdb/rdb-format.ts';

const ID = 'a'.repeat(40);
const MARK = 'm'.repeat(40);
const HOST = '127.0.0.99';
const resp = (...lines: string[]) => lines.map((line) => encodeCommand(line.split(' ')).toString()).join('');
const sized = (rdb: string) => `+FULLRESYNC ${ID} 100\r\n\n\n$${rdb.length}\r\n${rdb}`;
const marked = (rdb: string) => `\n+FULLRESYNC ${ID} 100\r\n$EOF:${MARK}\r\n${rdb}${MARK}`;

/** The RDB of a server that holds the key "new". */
async function snapshotOf(source: Machine, functions: string[] = []): Promise<string> {
  await source.call('SET', 'new', 'value');
  const snapshot = new Snapshot(source.engine.keyspace, new RdbFormat({ functions }));
  let rdb = '';
  while (!snapshot.isDone) rdb += snapshot.take().toString();
  return rdb;
}

/** A replica that holds the key "old", and a master whose part the test plays from PSYNC on. */
async function scriptedMaster(simulation: Simulation, ...config: string[]) {
  const source = addServer(simulation, 'source');
  const replica = addServer(simulation, 'replica', undefined, ...config);
  const master = {
    heard: '',
    hangUp: () => {},
    send: (_text: string) => simulation.sleep(0),
  };
  simulation.network.listen({ host: HOST, run: (task) => task() }, 6379, (socket) => {
    master.heard = '';
    master.hangUp = () => socket.end();
    master.send = (text) => {
      socket.write(Buffer.from(text, 'latin1'), text.length);
      return simulation.sleep(50);
    };
    void master.send('+PONG\r\n+OK\r\n+OK\r\n-ERR Unrecognized REPLCONF option: version\r\n');
    return {
      data(bytes) {
        master.heard += bytes;
      },
      closed() {},
    };
  });
  await replica.call('SET', 'old', 'value');
  await replica.call('REPLICAOF', HOST, 6379);
  await simulation.until('it asks', 1000, () => master.heard.includes('PSYNC'));
  return { master, replica, source, rdb: await snapshotOf(source) };
}

test.each([sized, marked])('a snapshot replaces the data, however it is split (%#)', (frame) =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    for (const byte of frame(rdb)) await master.send(byte);
    expect(await replica.call('KEYS', '*')).toEqual(['new']);
    expect(await replica.call('ROLE')).toEqual(['slave', HOST, 6379, 'connected', 100]);
    expect(master.heard).toContain(resp('REPLCONF ACK 100 FACK 100'));
  }, 1),
);

test('commands in the same read as a sized snapshot are applied', () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    await master.send(sized(rdb) + resp('APPEND new !'));
    expect(await replica.call('GET', 'new')).toBe('value!');
  }, 1));

test('a stream that has filled the queue behind a slow load flows again after it', () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation, 'key-load-delay 500000');
    await master.send(sized(rdb) + resp(`SET big ${'x'.repeat(17_000_000)}`));
    await master.send(resp('SET after 1'));
    await simulation.sleep(2000);
    expect(await replica.call('GET', 'after')).toBe('1');
  }, 1));

const BAD_SYNCS: Record<string, (rdb: string, source: Machine) => string | Promise<string>> = {
  'is cut off': (rdb) => sized(rdb).slice(0, -3),
  'is cut off in its mark': (rdb) => marked(rdb).slice(0, -1),
  'has a changed byte': (rdb) => marked(rdb.replace('value', 'vague')),
  'is shorter than an RDB': (rdb) => sized(rdb.slice(0, -4)),
  'has bytes left over': (rdb) => marked(`${rdb}more`),
  'is no RDB': () => sized('<html></html>'),
  'holds a broken library': async (_, source) => sized(await snapshotOf(source, ['#!lua name=broken\n('])),
  'has an endless first line': () => '+'.repeat(10_000),
  'is called off': () => `+FULLRESYNC ${ID} 1\r\n-ERR no\r\n`,
};

test.each(Object.keys(BAD_SYNCS))('a sync that %s leaves the old data, and no memory behind', async (name) => {
  for (const mode of ['disabled', 'swapdb']) {
    await simulate(async (simulation) => {
      const { master, replica, source, rdb } = await scriptedMaster(simulation, `repl-diskless-load ${mode}`);
      const { arena } = replica.engine.keyspace.gate.store;
      const [{ usedBytes }, id] = [arena, infoField(replica, 'master_replid')];
      await master.send(await BAD_SYNCS[name](rdb, source));
      master.hangUp();
      await simulation.sleep(1500);
      expect(await replica.call('KEYS', '*')).toEqual(['old']);
      expect([arena.usedBytes, infoField(replica, 'master_replid')]).toEqual([usedBytes, id]);
      await master.send(marked(rdb));
      expect(await replica.call('KEYS', '*')).toEqual(['new']);
    }, 1);
  }
});

test('the offset never points into a transaction, which a new link gets whole', () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    const [select, transaction] = [resp('SELECT 3'), resp('MULTI', 'INCR n', 'INCR n', 'EXEC')];
    await master.send(sized(rdb) + select + transaction.slice(0, -2));
    expect(infoField(replica, 'slave_repl_offset')).toBe(100 + select.length);
    expect(infoField(replica, 'slave_read_repl_offset')).toBe(98 + select.length + transaction.length);
    master.hangUp();
    await simulation.sleep(100);
    expect(master.heard).toContain(resp(`PSYNC ${ID} ${101 + select.length}`));
    await master.send(`+CONTINUE\r\n${transaction}`);
    await replica.call('SELECT', 3);
    expect(await replica.call('GET', 'n')).toBe('2');
  }, 1));

test("a replica's own replicas get its master's exact bytes", () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    const stream = `PING\r\n\n${resp('set k v ex 100', 'DEL missing')}`;
    await master.send(sized(rdb) + stream);
    const passedOn: Buffer[] = [];
    const data = (bytes: Buffer) => void passedOn.push(bytes);
    const destination = { host: replica.host, port: 6379, isTls: false };
    const request = encodeCommand(['PSYNC', ID, 101]);
    simulation.network
      .connect({ host: HOST, run: (task) => task() }, destination, { data, closed() {} })
      .write(request, request.length);
    await simulation.sleep(50);
    expect(passedOn.join('')).toBe(`+CONTINUE\r\n${stream}`);
  }, 1));

test('a master that refuses PSYNC is asked for SYNC, and gets no acknowledgements', () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    await master.send("-ERR unknown command 'PSYNC'\r\n");
    await master.send(`$${rdb.length}\r\n${rdb}${resp('SET k v')}`);
    await simulation.sleep(2000);
    expect(await replica.call('MGET', 'new', 'k')).toEqual(['value', 'v']);
    expect(master.heard.endsWith(resp('SYNC'))).toBe(true);
  }, 1));

test('a silent master is given up after repl-timeout', () =>
  simulate(async (simulation) => {
    const { master, rdb } = await scriptedMaster(simulation, 'repl-timeout 3');
    await master.send(sized(rdb));
    await simulation.sleep(2900);
    expect(master.heard).toContain('ACK');
    await simulation.sleep(1500);
    expect(master.heard.endsWith(resp(`PSYNC ${ID} 101`))).toBe(true);
  }, 1));

test('a failing command is logged, or stops the replica if it is told to panic', async () => {
  const diverge = (behavior: string) =>
    simulate(async (simulation) => {
      const { master, rdb } = await scriptedMaster(simulation, `propagation-error-behavior ${behavior}`);
      await master.send(sized(rdb) + resp('MULTI', 'INCR new', 'EXEC'));
    }, 1);
  expect((await diverge('ignore')).join('\n')).toMatch(/== CRITICAL ==.*not an integer.*'incr'/);
  await expect(diverge('panic-on-replicas')).rejects.toThrow('A propagated command failed');
});

test.each([
  [['NOSUCHCOMMAND secret'], "unknown command 'NOSUCHCOMMAND'"],
  [['SET k v NOSUCHOPTION'], "'set' failed: syntax error"],
  [['GETDEL k NOSUCHOPTION'], "'getdel' failed: wrong number of arguments for"],
  [['MULTI', 'SET k v', 'NOSUCHCOMMAND', 'EXEC'], "unknown command 'NOSUCHCOMMAND'"],
  [['MULTI', 'SET k v', 'SET k v NOSUCHOPTION', 'EXEC'], "'set' failed: syntax error"],
])('nothing from %j on is acknowledged, and the next link asks for a full sync', (lines, reason) =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    const good = resp('SET before 1');
    await master.send(sized(rdb) + good + resp(...lines, 'SET after 1', 'REPLCONF GETACK *'));
    await simulation.sleep(2500);
    const offsets = master.heard.match(/(?<=ACK\r\n\$\d+\r\n)\d+/g)?.map(Number) ?? [];
    expect(Math.max(...offsets)).toBe(100 + good.length);
    expect(infoField(replica, 'master_stream_error')).toBe(reason);
    expect(await replica.call('GET', 'after')).toBe('1');
    master.hangUp();
    await simulation.sleep(100);
    expect(master.heard).toContain(resp('PSYNC ? -1'));
    expect(infoField(replica, 'slave_priority')).toBe(0);
  }, 1),
);

test.each([sized, marked])('the snapshot is the base of the AOF from the moment that it is the data (%#)', (frame) =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(
      simulation,
      'appendfsync always',
      'rdb-key-save-delay 9000000',
    );
    await master.send(frame(rdb));
    await replica.call('REPLICAOF', 'NO', 'ONE');
    expect(await replica.call('SET', 'own', 1)).toBe('OK');
    expect(replica.disk.readText('/appendonlydir/appendonly.aof.2.base.rdb')).toBe(rdb);
    replica.crash('power');
    replica.start();
    await simulation.sleep(100);
    expect(await replica.call('MGET', 'old', 'new', 'own')).toEqual([null, 'value', '1']);
  }, 1),
);

test('a replica whose disk cannot take the snapshot follows on, and once promoted refuses writes until it can', () =>
  simulate(async (simulation) => {
    const { master, replica, rdb } = await scriptedMaster(simulation);
    replica.disk.freeBytes = 0;
    await master.send(sized(rdb));
    await simulation.sleep(200);
    await master.send(resp('APPEND new !'));
    await replica.call('REPLICAOF', 'NO', 'ONE');
    expect(String(await replica.call('SET', 'own', 1))).toMatch(/MISCONF.*No space left/);
    expect(infoField(replica, 'aof_last_write_status', 'Persistence')).toBe('err');
    replica.disk.freeBytes = Number.POSITIVE_INFINITY;
    await simulation.sleep(1500);
    expect(await replica.call('APPEND', 'new', '?')).toBe('value!?'.length);
  }, 1));
