import type { InfoSection } from '../../src/engine/reporting/info.ts';
import type { Machine } from './machine.ts';
import type { Simulation } from './simulation.ts';

/** One field of a server's INFO, read without a connection. */
export function infoField({ engine }: Machine, name: string, section: InfoSection = 'Replication'): unknown {
  return engine.info.field(section, name);
}

export function positionOf(machine: Machine): string {
  return `${infoField(machine, 'master_replid')}:${infoField(machine, 'master_repl_offset')}`;
}

/** Waits until replicas are linked and have all that a master has written. */
export function inSync(simulation: Simulation, master: Machine, ...replicas: Machine[]): Promise<void> {
  const follows = (replica: Machine) =>
    infoField(replica, 'master_link_status') === 'up' && positionOf(replica) === positionOf(master);
  return simulation.until(`${replicas.map(({ name }) => name)} follow ${master.name}`, 30_000, () =>
    replicas.every(follows),
  );
}

/** Adds a server that starts a full sync without delay, as the replica of another if one is given. */
export function addServer(simulation: Simulation, name: string, master?: Machine, ...config: string[]): Machine {
  const role = master ? [`replicaof ${master.host} 6379`] : [];
  return simulation.add(name, {
    config: ['repl-diskless-sync-delay 0', 'enable-debug-command yes', ...role, ...config],
  });
}
