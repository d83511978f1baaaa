import type { Programs } from '../../src/engine/programs.ts';
import { createSentinelFeatures } from '../../src/server/sentinel-features.ts';
import type { Machine } from './machine.ts';
import type { Simulation } from './simulation.ts';

const DOWN_AFTER_MS = 500;
const FAILOVER_TIMEOUT_MS = 1000;

/** Far shorter than the defaults, so that a run has fewer idle ticks. */
const TIMINGS = {
  'ping-period': 400,
  'info-period': 1000,
  'ask-period': 200,
  'publish-period': 500,
  'tilt-trigger': 500,
  'tilt-period': 700,
  'min-link-reconnect-period': 1500,
  'slave-reconf-timeout': 1000,
};
const DATA_CONFIG = ['appendonly no', 'save ""', 'repl-diskless-sync-delay 0', 'repl-ping-replica-period 1'];
const NO_PROGRAMS: Programs = {
  isExecutable: () => false,
  start: () => ({ pid: 0, outcome: { exitCode: 2, signal: 0 }, kill() {} }),
};

export interface Layout {
  readonly sentinelCount?: number;
  readonly quorum?: number;
  /** More config lines for each data node. The first is the master. */
  readonly nodes?: readonly (readonly string[])[];
  readonly sentinelConfig?: readonly string[];
  readonly programs?: Programs;
}

/** Adds a machine that runs a sentinel, with short periods. */
export function addSentinel(simulation: Simulation, name: string, config: readonly string[], programs = NO_PROGRAMS) {
  const halt = () => machine.crash();
  const machine: Machine = simulation.add(name, {
    config,
    createFeatures: (services, disk) => createSentinelFeatures({ ...services, programs, halt }, disk),
  });
  const hasten = () => machine.runInside('SENTINEL', 'DEBUG', ...Object.entries(TIMINGS).flat());
  machine.started.listen(hasten);
  hasten();
  return machine;
}

export function roleOf({ engine }: Machine): string {
  return String(engine.info.field('Replication', 'role'));
}

/** A master called "main", its replicas, and sentinels that have only been told where the master is. */
export class SentinelDeployment {
  readonly nodes: Machine[] = [];
  readonly sentinels: Machine[];
  readonly #simulation: Simulation;

  constructor(simulation: Simulation, layout: Layout = {}) {
    const { sentinelCount = 3, quorum = 2, nodes = [[], [], []], sentinelConfig = [], programs } = layout;
    this.#simulation = simulation;
    for (const [index, lines] of nodes.entries()) {
      const role = index === 0 ? [] : [`replicaof ${this.nodes[0].host} 6379`];
      this.nodes.push(simulation.add(`node${index}`, { config: [...DATA_CONFIG, ...role, ...lines] }));
    }
    const config = [
      `sentinel monitor main ${this.nodes[0].host} 6379 ${quorum}`,
      `sentinel down-after-milliseconds main ${DOWN_AFTER_MS}`,
      `sentinel failover-timeout main ${FAILOVER_TIMEOUT_MS}`,
      ...sentinelConfig,
    ];
    this.sentinels = Array.from({ length: sentinelCount }, (_, index) =>
      addSentinel(simulation, `sentinel${index}`, config, programs),
    );
  }

  /** The master that all running sentinels name, if they agree that it is up and know everyone else. */
  get agreedMaster(): Machine | undefined {
    const views = this.sentinels
      .filter(({ isUp }) => isUp)
      .map(({ engine }) => engine.info.field('Sentinel', 'master0'));
    const counts = `slaves=${this.nodes.length - 1},sentinels=${this.sentinels.length}`;
    return this.nodes.find(({ host }) =>
      views.every((view) => view === `name=main,status=ok,address=${host}:6379,${counts}`),
    );
  }

  /** Waits until that master is up and every other running node is in sync with it, and resolves to it. */
  async settled(timeoutMs = 30_000): Promise<Machine> {
    await this.#simulation.until('all agree on one master', timeoutMs, () => {
      const master = this.agreedMaster;
      const follows = ({ engine: { info } }: Machine) =>
        info.field('Replication', 'master_link_status') === 'up' &&
        info.field('Replication', 'master_host') === master?.host;
      if (!master?.isUp || roleOf(master) !== 'master') return false;
      return this.nodes.every((node) => node === master || !node.isUp || follows(node));
    });
    return this.agreedMaster as Machine;
  }
}
