import type { VNode } from 'preact';
import { numberText } from '../../../src/remote/analysis/wording.ts';
import type { PictureProps } from '../lesson.ts';
import type { Labels } from './en.ts';
import { TICK_MS, TICKS, type Tick, type Trial, totalsOf } from './trial.ts';
import './picture.css';

const COLOURS = ['series-3', 'series-1', 'series-2', 'series-4'];

export function CachingPicture({ view, labels }: PictureProps<Trial[], Labels>): VNode {
  if (view.length === 0) return <p class="empty">{labels.noTrials}</p>;
  // All charts have one scale, so that they can be compared.
  const most = Math.max(
    1,
    ...view.flatMap(({ ticks }) => ticks.flatMap(({ requests, queries }) => [requests, queries])),
  );
  const height = (count: number): Record<string, string> => ({ height: `${(100 * count) / most}%` });
  return (
    <div class="drawing">
      <p class="caption">{labels.legend(TICK_MS)}</p>
      {view.map(({ label, ticks }, at) => (
        <figure key={at} class={`trial ${COLOURS[at % COLOURS.length]}`} aria-label={label}>
          <figcaption>
            <strong class="mono">{label}</strong>
            <Totals ticks={ticks} labels={labels} />
          </figcaption>
          <div class="load" style={{ gridTemplateColumns: `repeat(${TICKS}, 1fr)` }}>
            {ticks.map(({ requests, queries }, tick) => (
              <span key={tick} title={`${labels.queries}: ${queries} / ${requests}`}>
                <span class="asked" style={height(requests)} />
                {queries > 0 && <span class="queried" style={height(queries)} />}
              </span>
            ))}
          </div>
          <div class="load-axis caption">
            {[0, 1, 2, 3].map((third) => (
              <span key={third}>{(third * TICKS * TICK_MS) / 3000} s</span>
            ))}
          </div>
        </figure>
      ))}
    </div>
  );
}

function Totals({ ticks, labels }: { ticks: readonly Tick[]; labels: Labels }): VNode {
  const totals = { ...totalsOf(ticks), keys: ticks.at(-1)?.keys ?? 0 };
  return (
    <dl>
      {(['requests', 'queries', 'peak', 'keys'] as const).map((name) => (
        <div key={name}>
          <dt class="caption">{labels[name]}</dt>
          <dd>{numberText(totals[name])}</dd>
        </div>
      ))}
    </dl>
  );
}
