import type { VNode } from 'preact';
import { Icon } from '../../../src/ui/widgets/icon.tsx';
import type { PictureProps } from '../lesson.ts';
import type { Labels } from './en.ts';
import type { Span, Timeline } from './timeline.ts';
import './picture.css';

const COLOURS = ['series-2', 'series-1', 'series-3', 'series-4', 'series-5'];
const MIN_HORIZON_MS = 3600;

export function LocksPicture({
  view: { nowMs, processes, lock, writes },
  labels,
}: PictureProps<Timeline, Labels>): VNode {
  if (processes.length === 0) return <p class="empty">{labels.noProcesses}</p>;
  const horizonMs = Math.max(MIN_HORIZON_MS, 1.1 * nowMs);
  const percent = (ms: number): string => `${(100 * ms) / horizonMs}%`;
  const during = ({ fromMs, toMs = nowMs }: Span): Record<string, string> => ({
    left: percent(fromMs),
    width: percent(Math.max(0, toMs - fromMs)),
  });
  const colourOf = (name: string | undefined): string =>
    COLOURS[processes.findIndex((each) => each.name === name) % COLOURS.length] ?? 'muted';
  const longestTtlMs = Math.max(1, ...lock.map(({ ttlMs }) => ttlMs));
  const heightOf = (ttlMs: number): number => (ttlMs < 0 ? 1 : ttlMs / longestTtlMs);
  const last = writes.findLast(({ isAccepted }) => isAccepted);
  return (
    <div class="drawing">
      <div class="lanes">
        {processes.map((process, at) => (
          <section key={at} class={colourOf(process.name)} aria-label={process.name}>
            <strong>{process.name}</strong>
            <div>
              <span class="alive" style={during(process)} />
              {process.spans.map((span) => (
                <span key={span.fromMs} class={`doing ${span.kind}`} style={during(span)}>
                  <span>{labels[span.kind]}</span>
                </span>
              ))}
              {process.error && (
                <span class="ending bad" style={{ right: `calc(100% - ${percent(process.toMs ?? nowMs)})` }}>
                  {process.error}
                </span>
              )}
            </div>
          </section>
        ))}
        <section aria-label={labels.lock}>
          <strong>{labels.lock}</strong>
          <div class="tall">
            <svg viewBox={`0 0 ${horizonMs} 1`} preserveAspectRatio="none" role="img" aria-label={labels.legend}>
              {lock.map(({ atMs, owner, ttlMs }, at) => {
                const fromMs = lock[at - 1]?.atMs ?? 0;
                return (
                  ttlMs !== 0 && (
                    <rect
                      key={atMs}
                      class={colourOf(owner)}
                      x={fromMs}
                      width={atMs - fromMs}
                      y={1 - heightOf(ttlMs)}
                      height={heightOf(ttlMs)}
                    />
                  )
                );
              })}
            </svg>
          </div>
        </section>
        <section aria-label={labels.store}>
          <strong>{labels.store}</strong>
          <div class="tall">
            {writes.map(({ atMs, writer, token, isAccepted }, at) => (
              <span
                key={at}
                class={`store-write ${isAccepted ? colourOf(writer) : 'bad'}`}
                style={{ left: percent(atMs) }}
              >
                {isAccepted ? '✓' : `✕ ${labels.refused}`}
                <strong>{writer}</strong>
                {token !== undefined && <code title={String(token)}>…{String(token).slice(-8)}</code>}
              </span>
            ))}
          </div>
        </section>
        <section class="caption">
          <span />
          <div class="seconds">
            {Array.from({ length: 4 }, (_, at) => at * Math.ceil(horizonMs / 4000))
              .filter((second) => second * 1000 < horizonMs)
              .map((second) => (
                <span key={second} class="second" style={{ left: percent(second * 1000) }}>
                  {second} s
                </span>
              ))}
          </div>
        </section>
      </div>
      <p class="caption">{labels.legend}</p>
      {last && (
        <div class={`notice ${colourOf(last.writer)}`}>
          <Icon name="edit" />
          {labels.holds(last.writer)}
        </div>
      )}
    </div>
  );
}
