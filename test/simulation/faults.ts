import { CRASHES } from '../support/simulated-disk.ts';
import type { Machine } from './machine.ts';
import type { Simulation } from './simulation.ts';

/** Starts to disturb some of the machines, and returns what ends that. */
export type Fault = (simulation: Simulation, machines: readonly Machine[]) => () => void;

function cutAll({ network }: Simulation, routes: readonly (readonly [Machine, Machine])[]): () => void {
  for (const [from, to] of routes) network.cut(from.host, to.host);
  return () => {
    for (const [from, to] of routes) network.heal(from.host, to.host);
  };
}

/** Cuts all routes between some machines and the others, both ways. */
export function isolate(simulation: Simulation, group: readonly Machine[]): () => void {
  const others = simulation.machines.filter((machine) => !group.includes(machine));
  simulation.note(`fault: isolate ${group.map(({ name }) => name)}`);
  const routes = group.flatMap((inside) => others.map((outside) => [inside, outside] as const));
  return cutAll(simulation, [...routes, ...routes.map(([from, to]) => [to, from] as const)]);
}

type FaultName = 'crash' | 'powerCut' | 'pause' | 'partition' | 'oneWayPartition' | 'resets' | 'congestion';

export const FAULTS: Record<FaultName, Fault> = {
  crash(simulation, machines) {
    const machine = simulation.pick(machines);
    simulation.note(`fault: crash ${machine.name}`);
    machine.crash();
    return () => machine.start();
  },

  /** A crash of which nobody is told, and which may lose what was not synced. */
  powerCut(simulation, machines) {
    const machine = simulation.pick(machines);
    const reconnect = isolate(simulation, [machine]);
    const kind = simulation.pick(CRASHES);
    simulation.note(`fault: crash ${machine.name} (${kind})`);
    machine.crash(kind);
    return () => {
      machine.start();
      reconnect();
    };
  },

  pause(simulation, machines) {
    const { name, process } = simulation.pick(machines);
    simulation.note(`fault: pause ${name}`);
    if (process.isAlive) process.pause();
    return () => process.resume();
  },

  partition: (simulation, machines) =>
    isolate(
      simulation,
      machines.filter(() => simulation.random.below(3) === 0),
    ),

  oneWayPartition(simulation, machines) {
    const machine = simulation.pick(machines);
    const others = simulation.machines.filter((other) => other !== machine && simulation.random.below(3) > 0);
    const isDeaf = simulation.random.below(2) === 0;
    simulation.note(
      `fault: nothing gets ${isDeaf ? 'to' : 'from'} ${machine.name}, for ${others.map(({ name }) => name)}`,
    );
    return cutAll(
      simulation,
      others.map((other) => (isDeaf ? [other, machine] : [machine, other])),
    );
  },

  resets(simulation, machines) {
    const { name, host } = simulation.pick(machines);
    simulation.note(`fault: reset connections of ${name}`);
    for (const socket of [...simulation.network.sockets])
      if (socket.localHost === host && simulation.random.below(2) === 0) socket.reset();
    return () => {};
  },

  congestion(simulation) {
    const { network, random } = simulation;
    const extraDelayMs = random.below(40);
    const lossRate = random.below(4) / 16;
    simulation.note(`fault: ${extraDelayMs} ms more delay, and a loss rate of ${lossRate}`);
    network.maxDelayMs += extraDelayMs;
    network.lossRate += lossRate;
    return () => {
      network.maxDelayMs -= extraDelayMs;
      network.lossRate -= lossRate;
    };
  },
};

export interface Storm {
  readonly count: number;
  /** The faults begin at random moments within this time, so they overlap. */
  readonly withinMs: number;
  /** How long each lasts at most. */
  readonly maxLengthMs: number;
  /** By default, every kind and every machine. */
  readonly faults?: readonly Fault[];
  readonly machines?: readonly Machine[];
}

/** Injects random faults, and resolves once the last has ended. */
export async function injectFaults(simulation: Simulation, storm: Storm): Promise<void> {
  const { count, withinMs, maxLengthMs, faults = Object.values(FAULTS), machines = simulation.machines } = storm;
  const { random } = simulation;
  await Promise.all(
    Array.from({ length: count }, async (_, index) => {
      await simulation.sleep(random.below(withinMs));
      simulation.note(`fault ${index} begins`);
      const end = simulation.pick(faults)(simulation, machines);
      await simulation.sleep(random.below(maxLengthMs));
      simulation.note(`fault ${index} ends`);
      end();
    }),
  );
}
