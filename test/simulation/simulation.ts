import { Random } from '../../src/structures/random.ts';
import { Machine, type MachineOptions } from './machine.ts';
import { Network } from './network.ts';
import { VirtualTime } from './virtual-time.ts';

/** Sets up machines, disturbs them, and throws if something that must hold does not. */
export type Scenario = (simulation: Simulation) => Promise<void>;

const POLL_MS = 20;
const MAX_DURATION_MS = 3_600_000;

/** A world of machines in which everything, from run IDs to the delay of each packet, follows from one seed. */
export class Simulation {
  readonly time = new VirtualTime();
  readonly random: Random;
  readonly network: Network;
  readonly machines: Machine[] = [];
  /** Every fault and every line of every log, in order. */
  readonly trace: string[] = [];

  constructor(seed: number) {
    this.random = new Random(seed);
    this.network = new Network(this.time, this.random);
  }

  /** Adds a machine with the next address of 127.0.0.x, and starts its server. */
  add(name: string, options: MachineOptions = {}): Machine {
    const machine = new Machine(name, `127.0.0.${this.machines.length + 1}`, this.network, options);
    this.machines.push(machine);
    machine.logged.listen((message) => {
      this.note(`${name}: ${message}`);
      if (message.startsWith('Internal error')) this.fail(`${name} has a bug: ${message}`);
    });
    machine.start();
    return machine;
  }

  note(event: string): void {
    this.trace.push(`${this.time.nowMs.toFixed(2).padStart(9)} ${event}`);
  }

  /** Ends the run as a failure. It may be called from inside a server, which could catch what is thrown there. */
  fail(reason: string): void {
    this.time.after(0, () => {
      throw new Error(reason);
    });
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.random.below(choices.length)];
  }

  sleep(durationMs: number): Promise<void> {
    return new Promise((resolve) => this.time.after(durationMs, resolve));
  }

  /** Lets time pass until a condition holds, and throws if that takes too long. */
  async until(what: string, timeoutMs: number, holds: () => boolean | Promise<boolean>): Promise<void> {
    const deadlineMs = this.time.nowMs + timeoutMs;
    while (!(await holds())) {
      if (this.time.nowMs > deadlineMs) throw new Error(`After ${timeoutMs} ms it is still not true that ${what}`);
      await this.sleep(POLL_MS);
    }
  }
}

export class SimulationFailure extends Error {
  readonly seed: number;
  readonly trace: readonly string[];

  constructor(seed: number, trace: readonly string[], cause: unknown) {
    super(`Seed ${seed} failed: ${(cause as Error).message}`, { cause });
    this.seed = seed;
    this.trace = trace;
  }
}

/** Runs one seed and resolves to its trace, or rejects with a SimulationFailure. */
export async function simulate(scenario: Scenario, seed: number): Promise<readonly string[]> {
  const simulation = new Simulation(seed);
  simulation.time.after(MAX_DURATION_MS, () => simulation.fail('The scenario never ends'));
  try {
    // The last sleep lets a failure that is already due be thrown.
    await simulation.time.runUntil(scenario(simulation).then(() => simulation.sleep(0)));
    return simulation.trace;
  } catch (error) {
    throw new SimulationFailure(seed, simulation.trace, error);
  } finally {
    for (const machine of simulation.machines) machine.dispose();
    // A run never lets the real event loop turn, and the test runner needs it to.
    await new Promise(setImmediate);
  }
}
