import { Random } from '../../src/structures/random.ts';
import { plain } from '../../test/support/replies.ts';
import type { Load, LoadCase, SeriesCase, Target } from '../case.ts';
import { fill } from '../load.ts';
import { cpuSeconds, residentMb } from '../usage.ts';

const DIMENSIONS = 384;
const CLUSTERS = 200;
/** How far a vector lies from its cluster's centre, as a multiple of the centre's length. */
const SPREAD = 1;
const QUERIES = 2000;
/** Those of the queries whose true neighbours are found. */
const JUDGED_QUERIES = 200;
const WANTED_RECALL_PERCENT = 95;
const EFFORTS = [10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 200, 300, 500, 1000];

function gaussians(seed: number, index: number): Float32Array {
  const random = new Random(seed, index);
  const draw = (): number =>
    Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());
  return Float32Array.from({ length: DIMENSIONS }, draw);
}

let centres: Float32Array[] | undefined;

/** As an FP32 blob. Queries have negative numbers, so that none is an element. */
function vectorAt(index: number): Buffer {
  centres ??= Array.from({ length: CLUSTERS }, (_, cluster) => gaussians(1, cluster));
  const centre = centres[new Random(2, index).below(CLUSTERS)];
  return Buffer.from(gaussians(3, index).map((noise, i) => centre[i] + SPREAD * noise).buffer);
}

/** One query at a time, as an application asks. */
async function answers(
  { connection }: Target,
  count: number,
  options: readonly (string | number)[],
): Promise<string[][]> {
  const found: string[][] = [];
  for (let i = 1; i <= count; i++)
    found.push(plain(await connection.call('VSIM', 'set', 'FP32', vectorAt(-i), ...options)) as string[]);
  return found;
}

/** Adds the vectors with the default Q8, M and EF, and then asks for the ten nearest to others. */
function vectorCase(suffix: string, size: number): SeriesCase {
  let truth: string[][] = [];
  const recallOf = (found: string[][]): number =>
    (100 * truth.flatMap((names, i) => names.filter((name) => found[i].includes(name))).length) / truth.flat().length;
  const query = async (target: Target, ...options: (string | number)[]): Promise<Load> => ({
    operations: QUERIES,
    recallPercent: recallOf(await answers(target, QUERIES, options)),
  });
  const series: LoadCase[] = [
    {
      name: `vadd-${suffix}`,
      async load(target) {
        const idleMb = residentMb(target);
        await fill(target, size, (index) => ['VADD', 'set', 'FP32', vectorAt(index), `element:${index}`]);
        const bytes = Number(plain(await target.connection.call('MEMORY', 'USAGE', 'set', 'SAMPLES', 0)));
        const operations = target.scaled(size);
        return { operations, residentMb: residentMb(target) - idleMb, bytesPerElement: bytes / operations };
      },
    },
    {
      name: `vsim-truth-${suffix}`,
      async load(target) {
        truth = await answers(target, JUDGED_QUERIES, ['TRUTH', 'NOTHREAD']);
        return { operations: JUDGED_QUERIES };
      },
    },
    { name: `vsim-${suffix}`, load: (target) => query(target) },
    { name: `vsim-nothread-${suffix}`, load: (target) => query(target, 'NOTHREAD') },
    {
      // Each server gets the lowest EF with which it reaches the same recall.
      name: `vsim-equal-recall-${suffix}`,
      async load(target) {
        let effort = 0;
        for (effort of EFFORTS)
          if (recallOf(await answers(target, JUDGED_QUERIES, ['EF', effort, 'NOTHREAD'])) >= WANTED_RECALL_PERCENT)
            break;
        const [cpuBefore, startMs] = [await cpuSeconds(target), performance.now()];
        return {
          ...(await query(target, 'EF', effort, 'NOTHREAD')),
          opsPerSecond: (QUERIES * 1000) / (performance.now() - startMs),
          cpuNsPerOp: (((await cpuSeconds(target)) - cpuBefore) * 1e9) / QUERIES,
          commandThreadNsPerOp: undefined,
        };
      },
    },
  ];
  return { name: `vectors-${suffix}`, needs: 'vadd', series };
}

export const vectorSetCases: SeriesCase[] = [vectorCase('20k', 20_000), vectorCase('100k', 100_000)];
