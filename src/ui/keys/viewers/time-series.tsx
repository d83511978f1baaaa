import type { VNode } from 'preact';
import { numberText } from '../../../remote/analysis/wording.ts';
import { type Plain, recordOf } from '../../../remote/plain-reply.ts';
import type { Client } from '../../site/client.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { dateText, shown, spanText } from '../../text.ts';
import { Chart, type Series } from '../../widgets/chart.tsx';
import { Choice } from '../../widgets/controls.tsx';
import { Facts, Table } from '../../widgets/data.tsx';
import { FieldList } from '../../widgets/field-list.tsx';
import { Problem } from '../../widgets/states.tsx';
import type { ViewerProps } from './viewer.ts';

type Sample = [timestamp: string, value: string];

/** Each reaches back from the last sample. */
const SPANS_MS: Record<string, number> = {
  All: Number.POSITIVE_INFINITY,
  Week: 7 * 86_400_000,
  Day: 86_400_000,
  Hour: 3_600_000,
  Minute: 60_000,
};
const MAX_POINTS = 1000;
const LISTED_SAMPLES = 20;

export function TimeSeriesViewer({ name, revision, followMs }: ViewerProps): VNode {
  const { client, place, go } = useSite();
  const span = Object.keys(SPANS_MS).find((each) => each === place.view) ?? 'All';
  const { value, error } = useLoad(
    async () => {
      const [fields, latest] = await Promise.all([
        client.call<Plain[]>('TS.INFO', name),
        client.call<Sample[]>('TS.REVRANGE', name, '-', '+', 'COUNT', LISTED_SAMPLES),
      ]);
      const info = recordOf<Plain>(fields);
      const lastMs = Number(info.lastTimestamp);
      return {
        info,
        latest,
        ...(await pointsOf(client, name, Math.max(Number(info.firstTimestamp), lastMs - SPANS_MS[span]), lastMs)),
      };
    },
    [span, revision],
    followMs,
  );
  if (!value) return <Problem error={error} />;
  const { info, latest, xs, series, bucketMs } = value;
  const labels = info.labels as [string, string][];
  const rules = info.rules as string[][];
  return (
    <div class="stack">
      <Problem error={error} />
      <Facts
        facts={{
          Samples: numberText(Number(info.totalSamples)),
          Retention: info.retentionTime === '0' ? 'For ever' : spanText(Number(info.retentionTime)),
          Labels: labels.length > 0 && <FieldList fields={labels} />,
          Source: typeof info.sourceKey === 'string' && shown(info.sourceKey),
          Rules:
            rules.length > 0 &&
            rules
              .map(
                ([key, everyMs, how]) => `${how.toLowerCase()} of each ${spanText(Number(everyMs))} to ${shown(key)}`,
              )
              .join(', '),
        }}
      />
      <div class="toolbar">
        <Choice
          label="Span"
          options={Object.fromEntries(Object.keys(SPANS_MS).map((each) => [each, each]))}
          value={span}
          onChange={(view) => go({ view }, 'replace')}
        />
        {bucketMs !== undefined && <span class="muted small">Each point stands for {spanText(bucketMs)}.</span>}
      </div>
      <Chart label="Samples" xs={xs} series={series} rangeY="fit" heightPx={240} format={valueText} />
      <Table
        label="Latest samples"
        columns={[
          { title: 'Latest samples' },
          { title: 'Timestamp', kind: 'number', isMinor: true },
          { title: 'Value', kind: 'number' },
        ]}
        rows={latest.map(([timestamp, sample]) => [dateText(Number(timestamp)), timestamp, String(Number(sample))])}
      />
    </div>
  );
}

/** Every sample if they are few. Otherwise the server condenses them, and the extremes show what an average would hide. */
async function pointsOf(
  client: Client,
  name: string,
  fromMs: number,
  toMs: number,
): Promise<{ xs: number[]; series: Series[]; bucketMs?: number }> {
  const range = (...options: (string | number)[]): Promise<Sample[]> =>
    client.call('TS.RANGE', name, fromMs, '+', ...options);
  const xsOf = (samples: Sample[]): number[] => samples.map(([timestamp]) => Number(timestamp));
  const valuesOf = (samples: Sample[]): (number | null)[] =>
    samples.map(([, text]) => (Number.isFinite(Number(text)) ? Number(text) : null));
  const samples = await range('COUNT', MAX_POINTS + 1);
  if (samples.length <= MAX_POINTS)
    return { xs: xsOf(samples), series: [{ label: 'Value', values: valuesOf(samples) }] };
  const bucketMs = Math.ceil((toMs - fromMs + 1) / (MAX_POINTS / 2));
  const lines = await Promise.all(['avg', 'min', 'max'].map((how) => range('AGGREGATION', how, bucketMs)));
  const series = ['Average', 'Lowest', 'Highest'].map((label, at) => ({
    label,
    values: valuesOf(lines[at]).slice(0, lines[0].length),
  }));
  return { xs: xsOf(lines[0]), series, bucketMs };
}

function valueText(value: number): string {
  return value.toLocaleString('en-US', {
    notation: Math.abs(value) < 1e6 ? 'standard' : 'compact',
    maximumSignificantDigits: 5,
  });
}
