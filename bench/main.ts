import { execFileSync } from 'node:child_process';
import { arch, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Executable, REDIS, RESPITE } from '../test/support/server-process.ts';
import type { Case } from './case.ts';
import { CASES } from './cases/index.ts';
import { compare } from './compare.ts';
import { formatRow, HEADER } from './report.ts';

const USAGE = `Usage: npm run bench -- [options] [case ...]

Measures respite against real Redis. A name also selects the cases that start with it and a dash.

  --quick         A tenth of the keys and requests, and three rounds instead of five
  --redis PATH    The redis-server to compare with (default: the one on PATH)
  --subject PATH  Measure this redis-server instead of respite; the same one twice shows the noise

Cases: ${CASES.map(({ name }) => name).join(' ')}`;

function selectCases(filters: string[]): Case[] {
  const selects = (filter: string, { name }: Case): boolean => `${name}-`.startsWith(`${filter.toLowerCase()}-`);
  const unknown = filters.find((filter) => !CASES.some((benchCase) => selects(filter, benchCase)));
  if (unknown) throw new Error(`No case is named '${unknown}'.\n\n${USAGE}`);
  return CASES.filter((benchCase) => filters.length === 0 || filters.some((filter) => selects(filter, benchCase)));
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      quick: { type: 'boolean' },
      redis: { type: 'string' },
      subject: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) return console.log(USAGE);
  const cases = selectCases(positionals);
  const redis: Executable = values.redis ? [values.redis] : REDIS;
  const executables: Executable[] = [values.subject ? [values.subject] : RESPITE, redis];
  const plan = { executables, rounds: values.quick ? 3 : 5, scale: values.quick ? 0.1 : 1 };

  const version = /v=(\S+)/.exec(execFileSync(redis[0], ['--version'], { encoding: 'utf8' }))?.[1];
  console.log(`Node ${process.version}, ${cpus().length} ${arch()} cores${values.quick ? ', quick run' : ''}.`);
  console.log(`Each cell is a ratio (${values.subject ?? 'respite'}/Redis ${version}).\n\n${HEADER}`);
  for (const benchCase of cases) {
    try {
      const [ours, theirs] = await compare(benchCase, plan);
      console.log(formatRow(benchCase.name, ours, theirs));
    } catch (error) {
      console.error(`${benchCase.name} failed: ${(error as Error).message.trim()}`);
      process.exitCode = 1;
    }
  }
}

// An exit, unlike death by signal, takes the running servers with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
