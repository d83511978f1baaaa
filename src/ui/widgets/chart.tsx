import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { clockText, compactText, dateText } from '../text.ts';
import './chart.css';

export interface Series {
  readonly label: string;
  /** Null leaves a gap. */
  readonly values: readonly (number | null)[];
  /** One of the tokens --series-1 to --series-6. By default they are taken in order. */
  readonly colour?: number;
}

interface Props {
  readonly label: string;
  /** Unix milliseconds in ascending order, unless `formatX` makes them something else. */
  readonly xs: readonly number[];
  readonly series: readonly Series[];
  readonly format?: (value: number) => string;
  readonly formatX?: (x: number) => string;
  /** By default, the x axis spans the data. */
  readonly spanX?: number;
  /** By default, the y axis fits the data and takes in zero. */
  readonly rangeY?: 'fit' | readonly [number, number];
  /** The steps that the y axis may take. */
  readonly stepsY?: readonly number[];
  readonly heightPx?: number;
}

const DAY_MS = 86_400_000;
const LABEL_CHAR_PX = 6.5;

/** Lines over time. The legend gives the values under the pointer, or else the last ones. */
export function Chart(props: Props): VNode {
  const { label, xs, series, format = compactText, formatX = dateText, heightPx = 150 } = props;
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | undefined>(undefined);

  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const chart = new uPlot(
      optionsOf(element, () => latest.current, heightPx, setPointed),
      dataOf(latest.current),
      element,
    );
    plot.current = chart;
    const resizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: heightPx }));
    resizes.observe(element);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const repaint = (): void => chart.redraw();
    scheme.addEventListener('change', repaint);
    return () => {
      scheme.removeEventListener('change', repaint);
      resizes.disconnect();
      chart.destroy();
    };
  }, [series.length, heightPx]);
  useLayoutEffect(() => plot.current?.setData(dataOf(props)), [xs, series]);

  const at = pointed ?? xs.length - 1;
  return (
    <figure class="chart" aria-label={label}>
      <figcaption>
        {series.map(({ label: name, values, colour }, index) => (
          <span key={name}>
            <i class={`swatch series-${colour ?? index + 1}`} />
            {name} <strong>{typeof values[at] === 'number' ? format(values[at]) : '–'}</strong>
          </span>
        ))}
        {pointed !== undefined && <span class="chart-time">{formatX(xs[at])}</span>}
      </figcaption>
      <div ref={frame} class="chart-frame" style={{ height: `${heightPx}px` }} />
    </figure>
  );
}

function dataOf({ xs, series }: Props): uPlot.AlignedData {
  return [xs, ...series.map(({ values }) => values)] as uPlot.AlignedData;
}

function optionsOf(
  frame: HTMLElement,
  props: () => Props,
  height: number,
  onPoint: (at: number | undefined) => void,
): uPlot.Options {
  const { series, formatX, stepsY } = props();
  // A canvas knows no tokens, so it takes its colours from elements that have them.
  const swatchColour = (index: number): string =>
    getComputedStyle(frame.parentElement?.querySelectorAll('.swatch')[index] ?? frame).color;
  const axis: uPlot.Axis = {
    font: `11px ${getComputedStyle(frame).fontFamily}`,
    stroke: () => getComputedStyle(frame).color,
    grid: { stroke: () => getComputedStyle(frame).outlineColor, width: 1 },
    ticks: { show: false },
  };
  const timeLabels = (ticks: number[]): string[] => {
    const spanMs = (ticks.at(-1) ?? 0) - ticks[0];
    return ticks.map((tick) =>
      spanMs < DAY_MS
        ? clockText(tick)
        : dateText(tick).slice(spanMs < 7 * DAY_MS ? 5 : 0, spanMs < 7 * DAY_MS ? 16 : 10),
    );
  };
  return {
    width: frame.clientWidth,
    height,
    ms: 1,
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    scales: {
      x: { time: !formatX, range: (_, min, max) => [max - (props().spanX ?? (max - min || 1)), max] },
      y: { range: (_, min, max) => rangeOf(props().rangeY, min, max) },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 90,
        grid: { show: false },
        values: (_, ticks) => (formatX ? ticks.map(formatX) : timeLabels(ticks)),
      },
      {
        ...axis,
        size: (_, labels) => 16 + LABEL_CHAR_PX * Math.max(3, ...(labels ?? []).map(({ length }) => length)),
        space: 28,
        ...(stepsY && { incrs: [...stepsY] }),
        values: (_, ticks) => ticks.map(props().format ?? compactText),
      },
    ],
    series: [
      {},
      ...series.map(
        (_, index): uPlot.Series => ({
          width: 1.75,
          points: { show: ({ data }) => data[0].length === 1 },
          stroke: () => swatchColour(index),
          fill: index === 0 ? () => swatchColour(index).replace(')', ', 0.1)') : undefined,
        }),
      ),
    ],
  };
}

function rangeOf(wanted: Props['rangeY'], min: number | null, max: number | null): uPlot.Range.MinMax {
  if (typeof wanted === 'object') return [...wanted];
  if (min === null || max === null) return [0, 1];
  return wanted === 'fit' ? uPlot.rangeNum(min, max, 0.1, true) : [Math.min(0, min), Math.max(1, max * 1.15)];
}
