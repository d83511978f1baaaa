import { expect, test } from 'vitest';
import type { ClusterNode } from '../../../src/cluster/bus/node.ts';
import type { Header } from '../../../src/cluster/bus/packet.ts';
import { simulate } from '../simulation.ts';
import { BareCluster } from './bare-cluster.ts';

test('the vote of a master that has since been replaced no longer counts', () =>
  simulate(async (simulation) => {
    const cluster = new BareCluster(simulation, {
      masterCount: 3,
      replicaCount: 2,
      nodeTimeoutMs: 1000,
      isDurable: false,
    });
    await cluster.form(true, 10_000);
    const { bus, myself } = cluster.nodes[3];
    const { election, topology } = bus;
    const [master, replaced, other, , successor] = cluster.nodes.map(
      (node) => topology.find(node.myself.id) as ClusterNode,
    );
    const vote = (voter: ClusterNode) => {
      election.voteReceived(voter, { currentEpoch: topology.currentEpoch } as Header);
      election.advance();
    };
    bus.failOver(master, true);
    vote(replaced);
    topology.makeMaster(successor);
    topology.slots.transfer(replaced, successor);
    vote(other);
    expect(myself.isMaster).toBe(false);
    vote(master);
    expect(myself.isMaster).toBe(true);
  }, 1));
