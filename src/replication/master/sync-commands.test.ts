import { expect, test } from 'vitest';
import { load } from '../../../test/support/snapshots.ts';
import { testServer } from '../../../test/support/test-server.ts';
import { encodeCommand } from '../../protocol/encode-command.ts';

const resp = (...lines: string[]) => lines.map((line) => encodeCommand(line.split(' ')).toString()).join('');

/** A master, and a client that plays its replica and has been sent the snapshot. */
function masterWithReplica(...config: string[]) {
  const server = testServer({ config: ['repl-diskless-sync-delay 0', ...config] });
  const replica = server.connect();
  replica.run('REPLCONF listening-port 7000 capa eof capa psync2');
  replica.send('PSYNC ? -1');
  const snapshot = replica.readRaw();
  const field = (name: string) => server.engine.info.field('Replication', name);
  const psync = (id: unknown, nextByte: number) => {
    const other = server.connect();
    other.run('REPLCONF capa eof capa psync2');
    return other.raw(`PSYNC ${id} ${nextByte}`);
  };
  return { ...server, replica, snapshot, field, psync };
}

test('the stream follows a snapshot in the EOF form only once that is acknowledged', () => {
  const { run, replica, snapshot, field } = masterWithReplica();
  expect(snapshot).toMatch(/^\+FULLRESYNC [0-9a-f]{40} 0\r\n\$EOF:(.{40})\r\nREDIS0010.*\1$/s);
  run('SET k v');
  expect(replica.readRaw()).toBe('');
  expect(replica.raw('REPLCONF ACK 0')).toBe(resp('SELECT 0', 'SET k v'));
  expect(field('slave0')).toBe('ip=127.0.0.1,port=7000,state=online,offset=0,lag=0');
  expect(run('ROLE')).toEqual(['master', 50, [['127.0.0.1', '7000', '0']]]);
});

test.each([
  ['capa eof version 9.1.2', 'VALKEY080'],
  ['version 9.1.2', 'VALKEY080'],
  ['capa eof version 8.1.0', 'REDIS0012'],
  ['capa eof version 9.0.0 capa redis-rdb', 'REDIS0012'],
])('after REPLCONF %s, hash field TTLs are sent as %s', async (options, header) => {
  const { run, connect, time } = testServer({ config: ['repl-diskless-sync-delay 0'] });
  run('HSETEX h PXAT 4000000000000 FIELDS 1 timed 1');
  run('HSET h lasting 2');
  const replica = connect();
  replica.run(`REPLCONF ${options}`);
  replica.send('PSYNC ? -1');
  let sent = '';
  const receive = () => {
    time.settle();
    sent += replica.readRaw();
    return sent;
  };
  await expect.poll(receive).toContain(header);
  const copy = testServer({ replays: false });
  load(copy.engine, Buffer.from(sent.slice(sent.indexOf(header)), 'latin1'));
  expect(copy.run('HPEXPIRETIME h FIELDS 2 timed lasting')).toEqual([4_000_000_000_000, -1]);
});

test('PSYNC resumes anywhere in the backlog, and nowhere else', () => {
  const { run, field, psync, replica } = masterWithReplica('repl-backlog-size 16kb');
  const id = field('master_replid');
  run('SET k v');
  expect(psync(id, 24)).toBe(`+CONTINUE ${id}\r\n${resp('SET k v')}`);
  expect(psync(id, 51)).toBe(`+CONTINUE ${id}\r\n`);
  for (const [asked, nextByte] of [
    [id, 52],
    [id, 0],
    ['f'.repeat(40), 1],
    ['0'.repeat(40), 1],
  ] as const)
    expect(psync(asked, nextByte)).toMatch(/^\+FULLRESYNC/);
  replica.disconnect();
  run('CLIENT KILL TYPE replica');
  run('SET', 'k', 'x'.repeat(100_000));
  expect(psync(id, 51)).toMatch(/^\+FULLRESYNC/);
});

test('a backlog that nobody comes back for is freed, and its ID with it', () => {
  const { field, psync, replica, time } = masterWithReplica('repl-backlog-ttl 5');
  const id = field('master_replid');
  replica.disconnect();
  time.advance(7000);
  expect(field('repl_backlog_active')).toBe(0);
  expect(psync(id, 1)).toMatch(/^\+FULLRESYNC/);
});

test("WAIT counts the replicas that have this connection's last write", () => {
  const { client, connect, run, replica, time } = masterWithReplica();
  replica.send('REPLCONF ACK 0');
  run('SET k v');
  expect(connect().run('WAIT 1 0')).toBe(1);
  expect(run('WAIT 1 100')).toBeUndefined();
  expect(replica.readRaw()).toContain(resp('REPLCONF GETACK *'));
  replica.send('REPLCONF ACK 49');
  time.advance(200);
  expect(client.read()).toEqual([0]);
  expect(run('WAITAOF 0 1 0')).toBeUndefined();
  replica.send('REPLCONF ACK 50');
  expect(client.read()).toEqual([]);
  replica.send('REPLCONF ACK 50 FACK 50');
  expect(client.read()).toEqual([[0, 1]]);
  expect(run('WAIT 1 0')).toBe(1);
});

test('a replica that stops reading is dropped at its output limit, and evicts no key meanwhile', () => {
  const { run, replica } = masterWithReplica('client-output-buffer-limit replica 4mb 0 0', 'repl-backlog-size 16kb');
  run('CONFIG SET maxmemory 1mb maxmemory-policy allkeys-random');
  run('SET kept 1');
  replica.send('REPLCONF ACK 0');
  replica.isStalled = true;
  for (let i = 0; i < 300; i++) run('SET', 'k', 'x'.repeat(10_000));
  expect([replica.isClosed, run('GET kept')]).toEqual([false, '1']);
  for (let i = 0; i < 200; i++) run('SET', 'k', 'x'.repeat(10_000));
  expect(replica.isClosed).toBe(true);
});

test('a silent replica is pinged, and then dropped', () => {
  const { replica, time } = masterWithReplica('repl-timeout 15');
  replica.send('REPLCONF ACK 0');
  time.advance(14_000);
  expect([replica.readRaw(), replica.isClosed]).toEqual([resp('ping'), false]);
  time.advance(3000);
  expect(replica.isClosed).toBe(true);
});

test('a replica that causes a reply is dropped before the reply can enter its stream', () => {
  const { replica, run } = masterWithReplica();
  expect([replica.raw('SET k v'), replica.isClosed, run('GET k')]).toEqual(['', true, null]);
});

test('replicas that ask within the delay share one snapshot', () => {
  const { connect, engine, time } = testServer();
  const replicas = [connect(), connect()];
  for (const replica of replicas) {
    replica.run('REPLCONF capa eof');
    replica.send('PSYNC ? -1');
    time.advance(2000);
  }
  expect(replicas[0].readRaw()).toMatch(/^\n+$/);
  time.advance(1500);
  for (const replica of replicas) expect(replica.readRaw()).toMatch(/^\n*\+FULLRESYNC/);
  expect(engine.info.field('Stats', 'total_forks')).toBe(1);
});

test.each([
  ['REPLCONF a', 'ERR syntax error'],
  ['REPLCONF a b', 'ERR Unrecognized REPLCONF option: a'],
  ['REPLCONF rdb-filter-only keys', 'ERR Unsupported rdb-filter-only option: keys'],
  ['PSYNC id x', 'ERR value is not an integer or out of range'],
  ['PSYNC id 1 FAILOVER', "ERR PSYNC FAILOVER can't be sent to a master."],
  ['REPLICAOF 127.0.0.1 65536', 'ERR Invalid master port'],
  ['FAILOVER', 'ERR FAILOVER requires connected replicas.'],
  ['FAILOVER ABORT', 'ERR No failover in progress.'],
  ['FAILOVER TIMEOUT 0', 'ERR FAILOVER timeout must be greater than 0'],
  ['WAIT 1 -1', 'ERR timeout is negative'],
])('%s is refused', (line, message) => {
  expect(testServer().run(line)).toEqual(new Error(message));
});
