import { expect, test } from 'vitest';
import { infoField, testServer } from '../../../test/support/test-server.ts';
import { createServer } from '../../server/create-server.ts';

/** The slots of the keys "b" and "a". */
const [B, A] = [3300, 15_495];

async function loneNode(config = {}) {
  const server = await createServer({ config: { 'cluster-enabled': true, ...config } });
  await server.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await expect.poll(() => server.call('CLUSTER', 'INFO'), { timeout: 20_000 }).toContain('cluster_state:ok');
  return server;
}

test('SLOT-STATS gives each slot its keys, memory and traffic, until it is given away', async () => {
  await using node = await loneNode({ 'cluster-slot-stats-enabled': 'net mem' });
  const run = (line: string) => node.call(...line.split(' '));
  for (const line of ['SET a 1', 'SET b 1', 'SET {b}2 1', 'GET b', 'PING']) await run(line);
  const memory = expect.toSatisfy((bytes) => bytes > 0);
  expect(await run('CLUSTER SLOT-STATS ORDERBY network-bytes-in LIMIT 2')).toEqual([
    [B, ['key-count', 2, 'memory-bytes', memory, 'network-bytes-in', 77, 'network-bytes-out', 17]],
    [A, ['key-count', 1, 'memory-bytes', memory, 'network-bytes-in', 27, 'network-bytes-out', 5]],
  ]);
  await expect(run('CLUSTER SLOT-STATS ORDERBY cpu-usec')).rejects.toThrow('Unrecognized sort metric');

  await expect(run(`TRIMSLOTS RANGES 1 ${A} ${A}`)).rejects.toThrow('is served by this node');
  await run(`CLUSTER DELSLOTS ${A}`);
  expect(await run(`CLUSTER SLOT-STATS SLOTSRANGE ${A} ${A}`)).toEqual([]);
  await run(`TRIMSLOTS RANGES 1 ${A} ${A}`);
  await run(`CLUSTER ADDSLOTS ${A}`);
  expect(await run(`CLUSTER SLOT-STATS SLOTSRANGE ${A} ${A}`)).toEqual([
    [A, ['key-count', 0, 'memory-bytes', 0, 'network-bytes-in', 0, 'network-bytes-out', 0]],
  ]);

  for (const line of [
    'CLUSTER MIGRATION IMPORT 0 1',
    'CLUSTER SYNCSLOTS SYNC x',
    'CLUSTER MIGRATESLOTS SLOTSRANGE 0 1',
  ])
    await expect(run(line)).rejects.toThrow('does not support atomic slot migration');
  await run('CONFIG SET cluster-announce-ip localhost');
  expect(await run('CLUSTER NODES')).toContain(` localhost:${node.port}@`);
  await expect(run('CONFIG SET cluster-announce-ip a,b')).rejects.toThrow('or a host name');
}, 30_000);

test.each([
  [['SELECT 0', 'MSET a 1 {a}2 2', 'SORT l BY {l}* GET #', 'COPY a {a}3 DB 0'], 0],
  [['SELECT 1', 'SWAPDB 0 1', 'MOVE a 2', 'MSET a 1 b 2', 'SORT l BY w*'], 5],
  [['MULTI', 'GET a', 'GET b', 'GET c', 'EXEC'], 1],
  [["EVAL \"redis.call('get', 'a') redis.call('get', 'b')\" 0"], 0],
  [["EVAL \"#!lua\\nredis.call('get', 'a') redis.call('get', 'b')\" 0"], 1],
  [['EVAL "#!lua flags=no-cluster\\nreturn 1" 0'], 1],
])('of %j, a cluster would refuse %i', (lines, count) => {
  const { run } = testServer({ config: ['cluster-compatibility-sample-ratio 100'] });
  for (const line of lines) expect(run(line)).not.toBeInstanceOf(Error);
  expect(infoField(run, 'cluster_incompatible_ops')).toBe(String(count));
});
