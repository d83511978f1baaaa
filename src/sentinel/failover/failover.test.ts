import { expect, test, vi } from 'vitest';
import { isolate } from '../../../test/simulation/faults.ts';
import type { Machine } from '../../../test/simulation/machine.ts';
import { type Layout, roleOf, SentinelDeployment } from '../../../test/simulation/sentinel-deployment.ts';
import { type Simulation, simulate } from '../../../test/simulation/simulation.ts';

function withDeployment(
  layout: Layout,
  body: (deployment: SentinelDeployment, simulation: Simulation) => Promise<void>,
) {
  return simulate(async (simulation) => {
    const deployment = new SentinelDeployment(simulation, layout);
    await deployment.settled();
    await simulation.sleep(500);
    await body(deployment, simulation);
  }, 1);
}

function eventsOf(sentinel: Machine): string[] {
  const events: string[] = [];
  sentinel.logged.listen((line) => void (/^[+-]/.test(line) && events.push(line.split(' ')[0])));
  return events;
}

test("a failover tells its steps in Redis's order, and the old master returns as a replica", () =>
  withDeployment({ sentinelCount: 1, quorum: 1 }, async (deployment) => {
    const [old] = deployment.nodes;
    const events = eventsOf(deployment.sentinels[0]);
    old.crash();
    const master = await deployment.settled();
    expect(events.join(' ')).toBe(
      '+sdown +odown +new-epoch +try-failover +vote-for-leader +elected-leader +failover-state-select-slave ' +
        '+selected-slave +failover-state-send-slaveof-noone +failover-state-wait-promotion -role-change ' +
        '+promoted-slave +failover-state-reconf-slaves +slave-reconf-sent +slave-reconf-inprog +slave-reconf-done ' +
        '+failover-end +switch-master +slave +slave',
    );
    old.start();
    expect(await deployment.settled()).toBe(master);
    expect(events).toContain('+convert-to-slave');
  }));

test('the lowest priority is promoted, but never 0', () =>
  withDeployment(
    { nodes: [100, 0, 50, 20].map((priority) => [`replica-priority ${priority}`]) },
    async (deployment) => {
      deployment.nodes[0].crash();
      expect(await deployment.settled()).toBe(deployment.nodes[3]);
    },
  ));

test.each([1, 2])('of equal priorities, the replica with the most data is promoted (%i)', (index) =>
  withDeployment({}, async (deployment, simulation) => {
    const { nodes } = deployment;
    simulation.network.cut(nodes[0].host, nodes[3 - index].host);
    await nodes[0].call('SET', 'k', 'v');
    await simulation.sleep(10);
    nodes[0].crash();
    expect(await deployment.settled()).toBe(nodes[index]);
  }),
);

test('a minority that reaches its quorum still cannot fail over', () =>
  withDeployment({ quorum: 1 }, async ({ nodes, sentinels }, simulation) => {
    const events = eventsOf(sentinels[0]);
    isolate(simulation, [sentinels[0], nodes[1]]);
    await simulation.sleep(10_000);
    expect(events).toContain('-failover-abort-not-elected');
    expect(nodes.map(roleOf)).toEqual(['master', 'slave', 'slave']);
  }));

test('a sentinel that cannot save never leads, and does not keep the others from it', () =>
  withDeployment({ quorum: 1 }, async (deployment) => {
    const [sentinel] = deployment.sentinels;
    // It notices first, so it is the first to ask for votes.
    await sentinel.call('SENTINEL', 'SET', 'main', 'down-after-milliseconds', 200);
    vi.spyOn(sentinel.files, 'set').mockImplementation(() => {
      throw new Error('No space left on device');
    });
    const events = eventsOf(sentinel);
    deployment.nodes[0].crash();
    await deployment.settled();
    expect(events).toContain('+config-update-from');
    expect(events).not.toContain('+vote-for-leader');
  }));

test('a sentinel that was stalled judges nobody until its TILT is over', () =>
  withDeployment({ sentinelCount: 1, quorum: 1 }, async (deployment, simulation) => {
    const [sentinel] = deployment.sentinels;
    const events = eventsOf(sentinel);
    sentinel.process.pause();
    deployment.nodes[0].crash();
    await simulation.sleep(1000);
    sentinel.process.resume();
    await deployment.settled();
    expect(events.slice(0, 3)).toEqual(['+tilt', '-tilt', '+sdown']);
  }));

test.each(['crash-after-election', 'crash-after-promotion'])('a failover completes despite %s', (failure) =>
  withDeployment({}, async (deployment, simulation) => {
    const { nodes, sentinels } = deployment;
    for (const sentinel of sentinels) await sentinel.call('SENTINEL', 'SIMULATE-FAILURE', failure);
    nodes[0].crash();
    await simulation.until('the leader has crashed', 10_000, () => sentinels.some(({ isUp }) => !isUp));
    for (const sentinel of sentinels) sentinel.crash();
    for (const sentinel of sentinels) sentinel.start();
    expect(await deployment.settled()).not.toBe(nodes[0]);
  }),
);

test('passwords and renamed commands are used, and each sentinel runs the reconfiguration script', () => {
  const runs: string[] = [];
  const start = (_directory: string, _path: string, args: readonly string[]) => {
    runs.push(args.join(' '));
    return { pid: 1, outcome: { exitCode: 0, signal: 0 }, kill() {} };
  };
  const node = ['requirepass data', 'masterauth data', 'rename-command slaveof follow'];
  const sentinelConfig = [
    'requirepass peers',
    'sentinel auth-pass main data',
    'sentinel rename-command main SLAVEOF follow',
    'sentinel client-reconfig-script main script',
  ];
  const layout = { nodes: [node, node], sentinelConfig, programs: { isExecutable: () => true, start } };
  return withDeployment(layout, async (deployment, simulation) => {
    deployment.nodes[0].crash();
    await deployment.settled();
    await simulation.sleep(200);
    expect(runs.sort()).toEqual(
      ['leader', 'observer', 'observer'].map((role) => `main ${role} start 127.0.0.1 6379 127.0.0.2 6379`),
    );
  });
});
