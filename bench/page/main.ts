import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { formatMeans } from '../report.ts';
import { readResults } from '../results.ts';
import { drawChart } from './chart.ts';
import { formatTables } from './tables.ts';

const USAGE = `Usage: npm run bench:page -- FILE [--chart PATH]

Takes the figures that 'npm run bench -- --save FILE' kept, draws them, and prints them as Markdown tables.

  --chart PATH  Where the SVG goes (default: docs/performance.svg)`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { chart: { type: 'string', default: 'docs/performance.svg' }, help: { type: 'boolean' } },
});
if (values.help || positionals.length !== 1) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 1);
}

const results = readResults(positionals[0]);
const settings = new Set(Object.values(results).map(({ setting }) => `${setting}.`));
writeFileSync(values.chart, drawChart(results));
console.log([...settings, ...formatMeans(results), ...formatTables(results)].join('\n\n'));
