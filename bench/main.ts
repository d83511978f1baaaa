import { execFileSync } from 'node:child_process';
import { arch, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Executable, REDIS, RESPITE } from '../test/support/server-process.ts';
import type { Case } from './case.ts';
import { CASES } from './cases/index.ts';
import { compare } from './compare.ts';
import { formatHeader, formatMeans, formatRows } from './report.ts';
import { type Results, savedResults, saveResults } from './results.ts';
import { GROUPS, selects } from './selection.ts';
import { favourMainThread } from './thread-priority.ts';

const USAGE = `Usage: npm run bench -- [options] [case ...]

Measures respite against real Redis. Choose cases by exact name, by a pattern such as 'evict-*', or by group.

  --quick         A tenth of the keys and requests, and three rounds instead of five
  --rounds N      How many rounds of each load give the median
  --redis PATH    A redis-server or valkey-server to compare with (default: the one on PATH). Given
                  several times, each ratio is against the one that does best.
  --subject PATH  Measure this redis-server instead of respite; the same one twice shows the noise
  --save FILE     Keep the figures as JSON, merged with those that the file has
  --missing       Pass over the cases that this file has already

Groups: ${Object.keys(GROUPS).join(' ')}
Cases: ${CASES.map(({ name }) => name).join(' ')}`;

/** Its own, and for a series those of its loads. */
function namesOf(benchCase: Case): string[] {
  return [benchCase, ...('series' in benchCase ? benchCase.series : [])].map(({ name }) => name);
}

function selectCases(selectors: string[]): readonly Case[] {
  const matches = (selector: string, benchCase: Case): boolean =>
    namesOf(benchCase).some((name) => selects(selector, name));
  const unknown = selectors.find((selector) => !CASES.some((each) => matches(selector, each)));
  if (unknown !== undefined) throw new Error(`No case is named '${unknown}'.\n\n${USAGE}`);
  return selectors.length === 0 ? CASES : CASES.filter((each) => selectors.some((selector) => matches(selector, each)));
}

/** Such as "Valkey 9.1.2". */
function labelOf(path: string): string {
  const [, name, version] = /^(\w+) server v=(\S+)/.exec(execFileSync(path, ['--version'], { encoding: 'utf8' })) ?? [];
  return name ? `${name} ${version}` : path;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      quick: { type: 'boolean' },
      redis: { type: 'string', multiple: true },
      subject: { type: 'string' },
      save: { type: 'string' },
      missing: { type: 'boolean' },
      rounds: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) return console.log(USAGE);
  if (values.missing && !values.save) throw new Error('--missing needs --save');
  const rounds = Number(values.rounds ?? (values.quick ? 3 : 5));
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number, 1 or more');
  const saved = values.save ? savedResults(values.save) : {};
  const cases = selectCases(positionals).filter(
    (each) => !(values.missing && namesOf(each).some((name) => name in saved)),
  );
  const peers = Object.fromEntries((values.redis ?? REDIS).map((path) => [labelOf(path), [path] as Executable]));
  const labels = Object.keys(peers);
  const subject: Executable = values.subject ? [values.subject] : RESPITE;
  const plan = { executables: { subject, ...peers }, rounds, scale: values.quick ? 0.1 : 1 };

  const machine = `Node ${process.version}, ${cpus().length} ${arch()} cores, ${rounds} rounds${values.quick ? ', quick run' : ''}`;
  const setting = `${values.subject ?? 'respite'} against ${labels.join(' and ')}, ${machine}`;
  console.log(`${setting}.\n\n${formatHeader(labels)}`);
  // This process's own compiler and collector should not show up as a server's pauses.
  favourMainThread();
  const results: Results = {};
  for (const benchCase of cases) {
    try {
      for (const [name, { subject, ...peers }] of Object.entries(await compare(benchCase, plan))) {
        results[name] = { subject, peers, setting };
        console.log(formatRows(name, results[name], labels));
        if (values.save) saveResults(values.save, { [name]: results[name] });
      }
    } catch (error) {
      console.error(`${benchCase.name} failed: ${(error as Error).message.trim()}`);
      process.exitCode = 1;
    }
  }
  for (const line of formatMeans(results)) console.log(`\n${line}`);
}

// An exit, unlike death by signal, takes the running servers with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
