import { plain } from '../test/support/replies.ts';
import { type Executable, ServerProcess } from '../test/support/server-process.ts';
import type { Case, Figures, LoadCase, Target } from './case.ts';
import { medianOf } from './percentile.ts';
import { commandThreadNs, cpuSeconds, residentMb } from './usage.ts';
import { warmUp } from './warm-up.ts';

export interface Plan {
  /** By their labels. */
  executables: Readonly<Record<string, Executable>>;
  rounds: number;
  /** What every count of keys and requests is multiplied by. */
  scale: number;
}

/** For each load or measurement by its name, the figures of each server by its label. */
export type Measured = Record<string, Record<string, Figures>>;

/** Runs a case on fresh servers. */
export async function compare(benchCase: Case, plan: Plan): Promise<Measured> {
  const servers: ServerProcess[] = [];
  const stopAll = (): Promise<unknown> => Promise.all(servers.splice(0).map((each) => each.stop('SIGKILL')));
  const samples: Record<string, Record<string, Figures[]>> = {};
  const note = (name: string, label: string, figures: Figures): void => {
    samples[name] ??= {};
    samples[name][label] = [...(samples[name][label] ?? []), figures];
  };
  const targets = (): AsyncIterable<LabelledTarget> => startEach(benchCase, plan, servers);
  try {
    if ('measure' in benchCase) {
      for await (const target of targets()) {
        note(benchCase.name, target.label, await benchCase.measure(target));
        await stopAll();
      }
    } else if ('series' in benchCase) {
      for (let round = 0; round < plan.rounds; round++) {
        for await (const target of targets()) {
          for (const load of benchCase.series) note(load.name, target.label, await runRound(load, target));
          await stopAll();
        }
      }
    } else {
      const warmed: LabelledTarget[] = [];
      for await (const target of targets()) warmed.push(await warm(benchCase, target));
      // The order alternates, so that a machine that drifts favours none.
      for (let round = 0; round < plan.rounds; round++, warmed.reverse()) {
        for (const target of warmed) {
          await benchCase.refill?.(target);
          note(benchCase.name, target.label, await runRound(benchCase, target));
        }
      }
    }
  } finally {
    await stopAll();
  }
  return mapValues(samples, (byLabel) => mapValues(byLabel, medians));
}

type LabelledTarget = Target & { label: string };

/** Starts one server after another, leaves out those that lack what the case needs, and lists all in `servers`. */
async function* startEach(benchCase: Case, plan: Plan, servers: ServerProcess[]): AsyncGenerator<LabelledTarget> {
  const { serverArgs, needs } = benchCase;
  const scaled = (count: number): number => Math.ceil(count * plan.scale);
  for (const [label, executable] of Object.entries(plan.executables)) {
    const startPeer = async (args?: readonly string[]): Promise<ServerProcess> => {
      const peer = await ServerProcess.start(executable, { args });
      servers.push(peer);
      return peer;
    };
    const server = await startPeer(typeof serverArgs === 'function' ? await serverArgs() : serverArgs);
    const target = { label, server, connection: await server.connect(), scaled, startPeer };
    if (!needs || (await knows(target, needs))) yield target;
  }
}

async function knows({ connection }: Target, command: string): Promise<boolean> {
  return (plain(await connection.call('COMMAND', 'INFO', command)) as unknown[])[0] !== null;
}

async function warm(benchCase: LoadCase, target: LabelledTarget): Promise<LabelledTarget> {
  await benchCase.setUp?.(target);
  await warmUp(target);
  await benchCase.prepare?.(target);
  await benchCase.refill?.(target);
  await runRound(benchCase, target);
  return target;
}

async function runRound(benchCase: LoadCase, target: Target): Promise<Figures> {
  const cpuBefore = await cpuSeconds(target);
  const threadBefore = commandThreadNs(target);
  const startMs = performance.now();
  const { operations, ...ownFigures } = await benchCase.load(target);
  const elapsedMs = performance.now() - startMs;
  return {
    opsPerSecond: (operations * 1000) / elapsedMs,
    cpuNsPerOp: (((await cpuSeconds(target)) - cpuBefore) * 1e9) / operations,
    commandThreadNsPerOp: threadBefore && ((commandThreadNs(target) ?? 0) - threadBefore) / operations,
    residentMb: residentMb(target),
    ...ownFigures,
  };
}

function medians(rounds: Figures[]): Figures {
  const names = Object.keys(rounds[0]) as (keyof Figures)[];
  return Object.fromEntries(names.map((name) => [name, medianOf(rounds, name)]));
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
