import { expect, onTestFinished, test } from 'vitest';
import { describeWithNewerPeers, type Peer } from '../support/peers.ts';
import { attach, follow, PATIENCE, start } from '../support/replication-nodes.ts';
import { ask, SentinelProcesses } from '../support/sentinel-processes.ts';
import { RESPITE } from '../support/server-process.ts';
import { expectSameContents } from './contents.ts';
import { RandomWrites, USAGES } from './random-writes.ts';

const SLOW = { timeout: 180_000 };
/** While writes go on, a slow machine must cause no failover of its own. */
const PATIENT_MS = 60_000;

/** All that both servers can hold. */
function writesFor({ name }: Peer): RandomWrites {
  const { newerCommands, fieldTtls, idempotence } = USAGES;
  return new RandomWrites(1, [newerCommands, fieldTtls, ...(name.startsWith('Redis') ? [idempotence] : [])]);
}

describeWithNewerPeers('with', (peer) => {
  test('FAILOVER hands the data over and back without a second full sync', SLOW, async () => {
    const writes = writesFor(peer);
    const args = ['--repl-backlog-size', '64mb'];
    const nodes = await Promise.all([start(RESPITE, { args }), start(peer.executable, { args })]);
    await writes.send(nodes[0]);
    await follow(nodes[1], nodes[0]);
    for (const [master, replica] of [nodes, nodes.toReversed(), nodes]) {
      await expectSameContents(master, replica);
      await writes.send(master);
      await master.call('FAILOVER');
      await expect.poll(replica.info, PATIENCE).toMatchObject({ role: 'master' });
      await expect.poll(master.info, PATIENCE).toMatchObject({ master_failover_state: 'no-failover' });
      await expectSameContents(replica, master);
    }
    expect(await Promise.all(nodes.map(async ({ info }) => (await info()).sync_full))).toEqual(['1', '0']);
  });

  // Of two sentinels, the leader needs the other's vote.
  test.each([
    ['respite', [RESPITE, peer.executable]],
    [peer.name, [peer.executable, RESPITE]],
  ])('sentinels of both makes replace a master of %s with the other make', SLOW, async (_, makes) => {
    const [all, writes] = [new SentinelProcesses(), writesFor(peer)];
    onTestFinished(() => all.stop());
    const setDownAfter = (ms: number) =>
      Promise.all(all.sentinels.map((each) => ask(each, 'SENTINEL', 'SET', 'main', 'down-after-milliseconds', ms)));
    await all.start(makes, makes, PATIENT_MS);
    const [old, replica] = await Promise.all(all.nodes.map(attach));
    await writes.send(old);
    await expectSameContents(old, replica);

    await setDownAfter(3000);
    expect(await all.killMaster()).toBe(replica.server);
    await setDownAfter(PATIENT_MS);
    // A sentinel closes the clients of each server whose role it changes.
    const heir = await attach(replica.server);
    expect(all.sentinels.map(({ log }) => log.includes('+vote-for-leader'))).toEqual([true, true]);
    await writes.send(heir);
    const newcomer = await attach(await all.addNode(makes[0], { master: heir.server }));
    await expectSameContents(heir, newcomer);
    await writes.send(heir);
    await expectSameContents(heir, newcomer);
  });
});
