import { parseArgs } from 'node:util';
import { type Complexity, GROWTH, type Group } from './case.ts';
import { CLIENT_GROUPS } from './client-groups.ts';
import { DATA_GROUPS } from './data-groups.ts';
import { JSON_GROUPS } from './json-groups.ts';
import { SEARCH_GROUPS } from './search-groups.ts';
import { SKETCH_GROUPS } from './sketch-groups.ts';
import { Stage } from './stage.ts';
import { TIME_SERIES_GROUPS } from './time-series-groups.ts';
import { VECTOR_GROUPS } from './vector-groups.ts';

const GROUPS = [
  ...DATA_GROUPS,
  ...JSON_GROUPS,
  ...SKETCH_GROUPS,
  ...TIME_SERIES_GROUPS,
  ...VECTOR_GROUPS,
  ...SEARCH_GROUPS,
  ...CLIENT_GROUPS,
];
const USAGE = `Usage: npm run bench:scaling -- [group ...]

Runs commands at a size n and at ten times that, and fails if their time or memory grows faster than documented.

Groups: ${GROUPS.map(({ name }) => `'${name}'`).join(' ')}`;

/** The larger size misses the processor's caches more often. A wrong complexity costs ten times as much. */
const TOLERANCE = 3;
const ROUNDS_OF_QUICK_LINES = 200;
const SAMPLE_US = 8000;
const SAMPLES = 3;
/** A line that seems to grow too fast gets this many more samples, since noise only ever adds time. */
const SECOND_LOOKS = 3;
/** Less memory than this is lost in the noise of the heap. */
const MIN_BYTES = 256 * 1024;

function cpuUs(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

function bestUs(run: () => void): number {
  let best = Infinity;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const startUs = cpuUs();
    let runs = 0;
    for (; cpuUs() - startUs < SAMPLE_US; runs++) run();
    best = Math.min(best, (cpuUs() - startUs) / runs);
  }
  return best;
}

function heapBytes(): number {
  (globalThis.gc as () => void)();
  return process.memoryUsage().heapUsed;
}

/** Prints a row, and returns whether its growth is as documented. */
function report(group: Group, what: string, complexity: Complexity, [small, large]: number[], unit: string): boolean {
  const holds = large / small <= GROWTH[complexity] * TOLERANCE;
  const figures = [small, large].map((figure) => `${figure.toFixed(1)} ${unit}`);
  const growth = `${(large / small).toFixed(1)}${holds ? '' : ' TOO FAST'}`;
  console.log(`| ${[group.name, group.n, what, `O(${complexity})`, ...figures, growth].join(' | ')} |`);
  return holds;
}

function timeLine(stages: Stage[], line: string, complexity: Complexity): number[] {
  const rounds = GROWTH[complexity] < GROWTH.n ? ROUNDS_OF_QUICK_LINES : 1;
  const runs = stages.map((stage) => stage.prepare(line, rounds));
  // Gives the compiler time, or the smaller size would pay for it and hide growth.
  bestUs(runs[0]);
  let best = [Infinity, Infinity];
  for (let look = 0; look <= SECOND_LOOKS; look++) {
    const [small, large] = runs.map((run) => bestUs(run) / rounds);
    best = [Math.min(best[0], small), Math.min(best[1], large)];
    if (best[1] / best[0] <= GROWTH[complexity] * TOLERANCE) break;
  }
  const failure = stages.map((stage) => stage.takeFailure()).find(Boolean);
  if (!failure) return best;
  console.error(`${line} failed: ${failure}`);
  return [Number.NaN, Number.NaN];
}

/** Returns whether each row holds. */
function measure(group: Group): boolean[] {
  const stages = [group.n, 10 * group.n].map((n) => new Stage(n, group.settings));
  const kilobytes = stages.map((stage) => {
    const before = heapBytes();
    stage.prepare(group.given, 1)();
    return Math.max(heapBytes() - before + stage.usedBytes, MIN_BYTES) / 1024;
  });
  const results = [report(group, 'memory', 'n', kilobytes, 'KB')];
  for (const [complexity, lines] of Object.entries(group.lines) as [Complexity, string[]][]) {
    for (const line of lines)
      results.push(report(group, `\`${line}\``, complexity, timeLine(stages, line, complexity), 'µs'));
  }
  return results;
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { help: { type: 'boolean' } } });
if (values.help || positionals.some((name) => !GROUPS.some((group) => group.name === name))) {
  console.log(USAGE);
  process.exitCode = values.help ? 0 : 1;
} else {
  console.log('| group | n | what | documented | at n | at 10n | growth |\n| - | - | - | - | - | - | - |');
  const results = GROUPS.filter(({ name }) => positionals.length === 0 || positionals.includes(name)).flatMap(measure);
  console.log(`\n${results.filter(Boolean).length} of ${results.length} grow as documented.`);
  process.exitCode = results.every(Boolean) ? 0 : 1;
}
