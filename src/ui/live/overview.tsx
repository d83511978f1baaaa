import type { VNode } from 'preact';
import { bytesText } from '../../remote/analysis/wording.ts';
import { compactText } from '../text.ts';
import { Chart } from '../widgets/chart.tsx';
import { Card } from '../widgets/data.tsx';
import { Problem } from '../widgets/states.tsx';
import type { Sample } from './samples.ts';

interface Panel {
  readonly title: string;
  /** The first is the panel's headline figure. */
  readonly lines: Readonly<Record<string, Exclude<keyof Sample, 'atMs'>>>;
  readonly unit?: 'bytes' | 'percent';
}

const PANELS: readonly Panel[] = [
  { title: 'Commands', lines: { 'Per second': 'commands' } },
  { title: 'Memory', lines: { Used: 'memory', Limit: 'memoryLimit' }, unit: 'bytes' },
  { title: 'Hit ratio', lines: { 'Reads that found their key': 'hitRatio' }, unit: 'percent' },
  { title: 'Clients', lines: { Connected: 'clients', Blocked: 'blocked' } },
  { title: 'Evictions', lines: { 'Evicted per second': 'evictions', Expired: 'expiries' } },
  { title: 'Traffic', lines: { 'Out per second': 'bytesOut', In: 'bytesIn' }, unit: 'bytes' },
];

const MIN_SPAN_MS = 30_000;
const BYTE_STEPS = Array.from({ length: 48 }, (_, power) => 2 ** power);
const COUNT_STEPS = Array.from({ length: 30 }, (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3));
const UNITS = {
  count: { format: compactText, stepsY: COUNT_STEPS },
  bytes: { format: (bytes: number) => bytesText(bytes).replace('.0 ', ' '), stepsY: BYTE_STEPS },
  percent: { format: (percent: number) => `${Math.round(percent)}%`, rangeY: [0, 100] as const },
};

export function Overview({ samples, error }: { samples: readonly Sample[]; error: Error | undefined }): VNode {
  const xs = samples.map(({ atMs }) => atMs);
  const spanMs = Math.max(MIN_SPAN_MS, (xs.at(-1) ?? 0) - (xs[0] ?? 0));
  return (
    <>
      <Problem error={error} />
      <div class="columns">
        {PANELS.map(({ title, lines, unit = 'count' as const }) => {
          const series = Object.entries(lines)
            .map(([label, figure]) => ({ label, values: samples.map((sample) => sample[figure]) }))
            .filter(({ values }, at) => at === 0 || values.some((value) => value !== null));
          const latest = series[0].values.at(-1);
          return (
            <Card
              key={title}
              title={title}
              aside={<strong class="figure">{typeof latest === 'number' ? UNITS[unit].format(latest) : '–'}</strong>}
            >
              <Chart label={title} xs={xs} series={series} spanX={spanMs} heightPx={200} {...UNITS[unit]} />
            </Card>
          );
        })}
      </div>
    </>
  );
}
