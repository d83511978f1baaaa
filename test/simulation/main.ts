import { SCENARIOS } from './scenarios/index.ts';
import { SimulationFailure, simulate } from './simulation.ts';

const USAGE = `Usage: npm run simulate -- <scenario> <count>         runs seeds 1 to <count>
       npm run simulate -- <scenario> <first>-<last>  runs a range of seeds
       npm run simulate -- <scenario> seed=<seed>     replays one seed and prints its trace

Scenarios: ${Object.keys(SCENARIOS).join(', ')}`;

const PROGRESS_SEEDS = 500;

function report(name: string, runs: number, failures: number): void {
  const { user, system } = process.cpuUsage();
  console.log(`${name}: ${runs - failures} of ${runs} seeds held, in ${((user + system) / 1e6).toFixed(1)} s of CPU`);
}

async function main([name = '', seeds = '']: string[]): Promise<number> {
  const match = /^(?:seed=(\d+)|(?:(\d+)-)?(\d+))$/.exec(seeds);
  if (!match || !Object.hasOwn(SCENARIOS, name)) {
    console.error(USAGE);
    return 2;
  }
  const [, replayed, first = replayed ?? '1', last = replayed] = match;
  let runs = 0;
  let failures = 0;
  for (let seed = Number(first); seed <= Number(last); seed++, runs++) {
    if (runs > 0 && runs % PROGRESS_SEEDS === 0) report(name, runs, failures);
    try {
      const trace = await simulate(SCENARIOS[name].run, seed);
      if (replayed) console.log(trace.join('\n'));
    } catch (error) {
      if (!(error instanceof SimulationFailure)) throw error;
      failures++;
      if (replayed) console.log(error.trace.join('\n'), '\n', error.cause);
      else console.log(`${error.message}\n  npm run simulate -- ${name} seed=${seed}`);
    }
  }
  report(name, runs, failures);
  return failures === 0 ? 0 : 1;
}

process.exitCode = await main(process.argv.slice(2));
