import { expect, test } from 'vitest';
import { untilReady } from '../../src/cluster/setup/join.ts';
import { patience } from '../support/cluster-processes.ts';
import { describeWithRedis } from '../support/interop.ts';
import { runTool, startNodes } from './nodes.ts';

const KEYS = Array.from({ length: 300 }, (_, n) => `key:${n}`);

async function manage(...args) {
  const { status, stdout, stderr } = await runTool(['redis-cli', '--cluster'], [...args, '--cluster-yes'], 'yes\n');
  expect(status, `${args.join(' ')}\n${stdout.slice(-2000)}${stderr}`).toBe(0);
  return stdout;
}

async function sendForEachKey({ port }, lineFor) {
  const { stdout } = await runTool(['redis-cli', '-c', '-p', String(port)], [], KEYS.map(lineFor).join(''));
  return stdout.split('\n').filter((line) => line !== '' && !line.startsWith('->'));
}

describeWithRedis('redis-cli --cluster', () => {
  test('creates, grows, rebalances, repairs and shrinks a cluster, and keeps its keys', {
    timeout: 300_000,
  }, async () => {
    const nodes = await startNodes(4, 5000);
    const [first, second, third, added] = nodes;
    const slotCount = async (node) =>
      Number(new RegExp(`${node.name} .*\\| (\\d+) slots`).exec(await manage('check', first.name))[1]);

    await manage('create', first.name, second.name, third.name);
    await untilReady([first, second, third], patience());
    expect(await manage('check', first.name)).toContain('All 16384 slots covered');
    await sendForEachKey(first, (key) => `SET ${key} ${key}\n`);

    await manage('add-node', added.name, first.name);
    await untilReady(nodes, patience());
    await manage('reshard', first.name, '--cluster-from', 'all', '--cluster-to', added.id, '--cluster-slots', 300);
    await untilReady(nodes, patience());
    expect(await slotCount(added)).toBeGreaterThan(295);
    expect(Number(await added.call('DBSIZE'))).toBeGreaterThan(0);

    // A move that was given up halfway: one key of the slot has gone, and one has not.
    const slot = await first.call('CLUSTER', 'KEYSLOT', 'b');
    await first.call('MSET', '{b}gone', 1, '{b}left', 2);
    await second.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', first.id);
    await first.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', second.id);
    await first.call('MIGRATE', second.ip, second.port, '{b}gone', 0, 30_000);
    expect(await runTool(['redis-cli'], ['--cluster', 'check', first.name])).toMatchObject({ status: 1 });
    await manage('fix', first.name);
    await untilReady(nodes, patience());
    expect((await runTool(['redis-cli', '-c'], ['-p', third.port, 'MGET', '{b}gone', '{b}left'])).stdout).toBe(
      '1\n2\n',
    );

    await manage('rebalance', first.name, '--cluster-weight', `${added.id}=0`);
    await untilReady(nodes, patience());
    await manage('del-node', first.name, added.id);
    for (const node of [first, second, third]) expect(Math.abs((await slotCount(node)) - 5461)).toBeLessThan(3);
    expect(await first.call('CLUSTER', 'INFO')).toContain('cluster_known_nodes:3');
    expect(await sendForEachKey(second, (key) => `GET ${key}\n`)).toEqual(KEYS);
  });
});
