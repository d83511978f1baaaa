import assert from 'node:assert/strict';
import { Cluster } from '../../../src/cluster/feature.ts';
import type { Member } from '../../../src/cluster/member.ts';
import type { CommandPart } from '../../../src/protocol/encode-command.ts';
import { SLOT_COUNT } from '../../../src/protocol/slots.ts';
import { createFeatures } from '../../../src/server/features.ts';
import type { Plain } from '../../support/replies.ts';
import { SimulatedDisk } from '../../support/simulated-disk.ts';
import type { Machine } from '../machine.ts';
import type { Simulation } from '../simulation.ts';
import { disagreement } from './agreement.ts';

export const NODE_TIMEOUT_MS = 1000;
const PATIENCE_MS = 60_000;
const CONFIG = [
  ...['cluster-enabled yes', `cluster-node-timeout ${NODE_TIMEOUT_MS}`, 'dir /', 'appendonly no', 'save ""'],
  ...['repl-diskless-sync-delay 0', 'repl-ping-replica-period 1', 'enable-debug-command yes'],
];

/** A whole server in cluster mode. Every crash is a power cut: only what it has synced is there afterwards. */
export class ServerNode {
  readonly machine: Machine;
  disk = new SimulatedDisk();
  #cluster!: Cluster;

  constructor(simulation: Simulation, config: readonly string[] = []) {
    this.machine = simulation.add(`node${simulation.machines.length}`, {
      config: [...CONFIG, ...config],
      createFeatures: (services) => {
        this.disk = this.disk.after('power');
        const features = createFeatures(services, this.disk);
        this.#cluster = features.find((feature) => feature instanceof Cluster) as Cluster;
        return features;
      },
    });
  }

  get name(): string {
    return this.machine.name;
  }

  get bus(): Member['bus'] {
    return (this.#cluster.member as Member).bus;
  }

  get id(): string {
    return this.bus.topology.myself.id;
  }

  /** Takes the command as words in one string, or as its parts. */
  run(...command: CommandPart[]): Promise<Plain> {
    return this.machine.call(...(command.length === 1 ? String(command[0]).split(' ') : command));
  }

  /** A connection of its own, with a function like `run`. */
  connect(): (line: string) => Promise<Plain> {
    const client = this.machine.connect(this.machine.host);
    return (line) => client.call(...line.split(' '));
  }
}

/** Masters with equal shares of the slots, in order, and then replicas for each in turn. */
export async function formCluster(
  simulation: Simulation,
  masterCount: number,
  replicaCount = 0,
  config: readonly string[] = [],
): Promise<ServerNode[]> {
  const nodes = Array.from({ length: masterCount + replicaCount }, () => new ServerNode(simulation, config));
  const boundary = (nth: number) => Math.round((nth * SLOT_COUNT) / masterCount);
  await simulation.until('all have started', PATIENCE_MS, () =>
    nodes.every(({ machine }) => !machine.engine.lifecycle.isLoading),
  );
  for (const [index, node] of nodes.entries()) {
    if (index < masterCount)
      assert.equal(await node.run(`CLUSTER ADDSLOTSRANGE ${boundary(index)} ${boundary(index + 1) - 1}`), 'OK');
    if (index > 0) assert.equal(await node.run(`CLUSTER MEET ${nodes[0].machine.host} 6379`), 'OK');
  }
  await untilSettled(simulation, nodes);
  for (const [index, node] of nodes.slice(masterCount).entries())
    assert.equal(await node.run(`CLUSTER REPLICATE ${nodes[index % masterCount].id}`), 'OK');
  await untilSettled(simulation, nodes);
  return nodes;
}

/** Waits until the running nodes agree, and each replica among them is in step with its master. */
export async function untilSettled(simulation: Simulation, nodes: readonly ServerNode[]): Promise<void> {
  const problem = () => {
    const running = nodes.filter(({ machine }) => machine.isUp);
    const lagging = running.find(({ bus, machine }) => {
      const master = running.find(({ id }) => id === bus.topology.myself.master?.id);
      const isLinked = machine.engine.info.field('Replication', 'master_link_status') === 'up';
      return master && !(isLinked && master.bus.host.dataset.replicationOffset === bus.host.dataset.replicationOffset);
    });
    return disagreement(running) ?? (lagging && `${lagging.name} lags`);
  };
  await simulation
    .until('all nodes agree', PATIENCE_MS, () => problem() === undefined)
    .catch((error: Error) => Promise.reject(new Error(`${error.message}: ${problem()}`)));
}
