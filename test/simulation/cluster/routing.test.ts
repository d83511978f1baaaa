import { expect, test } from 'vitest';
import { isolate } from '../faults.ts';
import { type Simulation, simulate } from '../simulation.ts';
import { formCluster, NODE_TIMEOUT_MS, type ServerNode, untilSettled } from './server-cluster.ts';

// With two masters, "bar" (slot 5061) and "b" are on the first, and "foo" (slot 12182) is on the second.

const error = (message: string) => new Error(message);

/** Two masters, and a replica of the first. */
function clusterTest(name: string, body: (nodes: ServerNode[], simulation: Simulation) => Promise<void>) {
  test(name, () => simulate(async (simulation) => body(await formCluster(simulation, 2, 1), simulation), 1));
}

async function openSlot(source: ServerNode, target: ServerNode) {
  expect(await target.run(`CLUSTER SETSLOT 5061 IMPORTING ${source.id}`)).toBe('OK');
  expect(await source.run(`CLUSTER SETSLOT 5061 MIGRATING ${target.id}`)).toBe('OK');
}

clusterTest("a key is served by its slot's owner, and a request by one slot", async ([first, second]) => {
  expect(await first.run('SET foo 1')).toEqual(error('MOVED 12182 127.0.0.2:6379'));
  expect(await second.run('MSET foo 1 {foo}x 2')).toBe('OK');
  for (const line of [
    'MGET bar b',
    'RENAME bar b',
    'ZUNIONSTORE bar 1 b',
    'XREAD STREAMS bar b 0 0',
    'SORT bar STORE b',
  ])
    expect(await first.run(line), line).toEqual(error("CROSSSLOT Keys in request don't hash to the same slot"));
  expect(await second.run('CLUSTER COUNTKEYSINSLOT 12182')).toBe(2);
  expect(await second.run('CLUSTER GETKEYSINSLOT 12182 9')).toEqual(expect.arrayContaining(['foo', '{foo}x']));
  expect(await second.run('CLUSTER GETKEYSINSLOT 12182 1')).toHaveLength(1);
});

clusterTest('keys in the same place of successive requests each get their own slot', async ([first]) => {
  await first.run('EVAL', "for i = 1, 9 do redis.call('SET', 'b{' .. ARGV[i % 2 + 1] .. '}', i) end", 0, 'b', 'c');
  expect(await Promise.all(['GET b{b}', 'GET b{c}', 'DBSIZE'].map((line) => first.run(line)))).toEqual(['8', '9', 2]);
});

clusterTest('during a migration, missing keys are asked for at the target', async ([source, target]) => {
  await source.run('SET bar 1');
  await openSlot(source, target);
  expect(await source.run('MGET bar bar')).toEqual(['1', '1']);
  expect(await source.run('GET {bar}new')).toEqual(error('ASK 5061 127.0.0.2:6379'));
  const tryAgain = error('TRYAGAIN Multiple keys request during rehashing of slot');
  expect(await source.run('MGET bar {bar}new')).toEqual(tryAgain);
  const moved = error('MOVED 5061 127.0.0.1:6379');
  const replies = (...lines: string[]) => Promise.all(lines.map((line) => target.run(line)));
  expect(await replies('ASKING', 'SET {bar}new 2', 'GET {bar}new')).toEqual(['OK', 'OK', moved]);
  expect(await replies('ASKING', 'MGET bar {bar}new')).toEqual(['OK', tryAgain]);
  expect((await replies('ASKING', 'MULTI', 'INCR {bar}new', 'INCR {bar}new', 'EXEC', 'GET bar')).slice(4)).toEqual([
    [3, 4],
    moved,
  ]);
  expect(String(await source.run(`CLUSTER SETSLOT 5061 NODE ${target.id}`))).toMatch(/still hold keys/);
});

clusterTest('EXEC is routed by all its keys, as they are then', async ([first, second]) => {
  const run = first.connect();
  await Promise.all(['MULTI', 'SET bar 1', 'SET b 1'].map(run));
  expect(String(await run('EXEC'))).toMatch(/^Error: CROSSSLOT/);
  await Promise.all(['MULTI', 'SET bar 1'].map(run));
  await first.run(`CLUSTER SETSLOT 5061 NODE ${second.id}`);
  expect(await run('EXEC')).toEqual(error('MOVED 5061 127.0.0.2:6379'));
  expect(await run('EXEC')).toEqual(error('ERR EXEC without MULTI'));
});

clusterTest('a replica serves reads only after READONLY', async (nodes, simulation) => {
  const [master, , replica] = nodes;
  await master.run('SET bar 1');
  await untilSettled(simulation, nodes);
  const moved = error('MOVED 5061 127.0.0.1:6379');
  const lines = ['GET bar', 'READONLY', 'GET bar', 'SET bar 2', 'RESET', 'GET bar'];
  expect(await Promise.all(lines.map(replica.connect()))).toEqual([moved, 'OK', '1', moved, 'RESET', moved]);
});

clusterTest('a script keeps to one slot if it has a shebang, and always to this node', async ([node]) => {
  const run = async (shebang: string, ...keys: string[]) =>
    String(
      await node.run(
        'EVAL',
        `${shebang}\nfor _, key in ipairs(ARGV) do redis.call('GET', key) end return 1`,
        0,
        ...keys,
      ),
    );
  expect(await run('', 'bar', 'b')).toBe('1');
  expect(await run('#!lua flags=allow-cross-slot-keys', 'bar', 'b')).toBe('1');
  expect(await run('#!lua', 'bar', 'b')).toMatch(/do not hash to the same slot/);
  expect(await run('', 'foo')).toMatch(/non local key in a cluster node/);
  expect(await run('#!lua flags=no-cluster')).toMatch(/'no-cluster' flag is set/);
});

clusterTest('there is one database, and no replication by hand', async ([node]) => {
  for (const line of ['SELECT 1', 'MOVE bar 1', 'SWAPDB 0 0', 'REPLICAOF NO ONE', 'FAILOVER'])
    expect(String(await node.run(line)), line).toMatch(/not allowed in cluster mode/);
  expect(await node.run('COPY bar {bar}2 DB 1')).toEqual(error('ERR DB index is out of range'));
  expect(await node.run('SELECT 0')).toBe('OK');
  expect(await node.run('HELLO')).toContain('cluster');
});

clusterTest("SORT takes only patterns that stay in its key's slot", async ([node]) => {
  await node.run('RPUSH bar 1 2');
  await node.run('MSET {bar}1 9 {bar}2 8');
  expect(await node.run('SORT bar BY {bar}* GET {bar}*')).toEqual(['8', '9']);
  expect(await node.run('SORT bar BY {bar}* GET #')).toEqual(['2', '1']);
  for (const option of ['BY w*', 'BY {b}*', 'BY *{bar}', 'GET {bar*}'])
    expect(String(await node.run(`SORT bar ${option}`)), option).toMatch(/option of SORT denied in Cluster mode/);
});

clusterTest("a lost slot's keys, waiters and subscribers all go", async (nodes, simulation) => {
  const [source, target, replica] = nodes;
  await source.run('MSET bar 1 {bar}2 2');
  const popped = source.connect()('BLPOP {bar}list 0');
  await replica.connect()('SSUBSCRIBE bar');
  await target.run(`CLUSTER SETSLOT 5061 IMPORTING ${source.id}`);
  await target.run(`CLUSTER SETSLOT 5061 NODE ${target.id}`);
  expect(await popped).toEqual(error('MOVED 5061 127.0.0.2:6379'));
  await untilSettled(simulation, nodes);
  expect([await source.run('DBSIZE'), await replica.run('DBSIZE')]).toEqual([0, 0]);
  expect(await replica.run('PUBSUB SHARDCHANNELS')).toEqual([]);
});

clusterTest('a master that is cut off from the majority stops taking writes', async (nodes, simulation) => {
  const [master] = nodes;
  const popped = master.connect()('BLPOP bar 0');
  const heal = isolate(simulation, [master.machine]);
  await simulation.sleep(2 * NODE_TIMEOUT_MS);
  const down = error('CLUSTERDOWN The cluster is down');
  expect([await popped, await master.run('SET bar 1'), await master.run('GET bar')]).toEqual([down, down, down]);
  await master.run('CONFIG SET cluster-allow-reads-when-down yes');
  expect(await master.run('GET bar')).toBeNull();
  expect(await master.run('SET bar 1')).toEqual(error(`${down.message} and only accepts read commands`));
  heal();
  await untilSettled(simulation, nodes);
  expect(await master.run('SET bar 1')).toBe('OK');
});

clusterTest('without full coverage required, the served slots go on', async ([node]) => {
  await node.run('CLUSTER DELSLOTS 5061');
  expect(await node.run('GET bar')).toEqual(error('CLUSTERDOWN Hash slot not served'));
  expect(await node.run('GET b')).toEqual(error('CLUSTERDOWN The cluster is down'));
  await node.run('CONFIG SET cluster-require-full-coverage no');
  await node.run('CLUSTER DELSLOTS 5062');
  expect(await node.run('GET b')).toBeNull();
});

clusterTest('a message reaches each node once, and a shard message only its shard', async (nodes, simulation) => {
  const received = nodes.map(({ machine }) => {
    const { pubsub } = machine.engine;
    const counts = [0, 0];
    for (const [index, method] of (['publish', 'publishToShard'] as const).entries())
      pubsub[method] = () => ++counts[index];
    return counts;
  });
  await nodes[0].run('PUBLISH news hello');
  await nodes[0].run('SPUBLISH bar hello');
  await simulation.sleep(100);
  expect(received.map(String)).toEqual(['1,1', '1,0', '1,1']);
});
