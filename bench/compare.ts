import { plain } from '../test/support/replies.ts';
import { type Executable, ServerProcess } from '../test/support/server-process.ts';
import type { Case, Figures, LoadCase, Target } from './case.ts';
import { medianOf } from './percentile.ts';
import { commandThreadNs, cpuSeconds, residentMb } from './usage.ts';
import { warmUp } from './warm-up.ts';

export interface Plan {
  executables: readonly Executable[];
  rounds: number;
  /** What every count of keys and requests is multiplied by. */
  scale: number;
}

/** Runs a case on fresh servers, and returns the figures of each, or none if one lacks the command that it needs. */
export async function compare(benchCase: Case, plan: Plan): Promise<Figures[]> {
  const targets: Target[] = [];
  const servers: ServerProcess[] = [];
  try {
    const figures: Figures[] = [];
    for (const executable of plan.executables) {
      const { serverArgs } = benchCase;
      const directives = typeof serverArgs === 'function' ? await serverArgs() : serverArgs;
      const server = await ServerProcess.start(executable, { args: directives });
      servers.push(server);
      const scaled = (count: number): number => Math.ceil(count * plan.scale);
      const startPeer = async (args: readonly string[]): Promise<ServerProcess> => {
        const peer = await ServerProcess.start(executable, { args });
        servers.push(peer);
        return peer;
      };
      const target = { server, connection: await server.connect(), scaled, startPeer };
      if (benchCase.needs && !(await knows(target, benchCase.needs))) return [];
      targets.push(target);
      if ('measure' in benchCase) {
        figures.push(await benchCase.measure(target));
        await Promise.all(servers.splice(0).map((each) => each.stop('SIGKILL')));
      }
    }
    return 'measure' in benchCase ? figures : await takeTurns(benchCase, targets, plan.rounds);
  } finally {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
  }
}

async function knows({ connection }: Target, command: string): Promise<boolean> {
  return (plain(await connection.call('COMMAND', 'INFO', command)) as unknown[])[0] !== null;
}

async function takeTurns(benchCase: LoadCase, targets: Target[], rounds: number): Promise<Figures[]> {
  for (const target of targets) {
    await benchCase.setUp?.(target);
    await warmUp(target);
    await benchCase.prepare?.(target);
    await runRound(benchCase, target);
  }
  const turns = targets.map((target) => ({ target, results: [] as Figures[] }));
  for (let round = 0; round < rounds; round++) {
    // The order alternates, so that a machine that drifts favours neither.
    for (const { target, results } of round % 2 === 0 ? turns : turns.toReversed()) {
      results.push(await runRound(benchCase, target));
    }
  }
  return turns.map(({ results }) => medians(results));
}

async function runRound(benchCase: LoadCase, target: Target): Promise<Figures> {
  await benchCase.refill?.(target);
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
