import type { VNode } from 'preact';
import type { PictureProps } from '../lesson.ts';
import type { Labels } from './en.ts';
import type { Layout } from './layout.ts';
import type { Measure, StoredValue } from './stage.ts';
import './picture.css';

const BUCKET_SLOTS = 7;
const COLOURS: Readonly<Record<string, string>> = {
  intset: 'series-4',
  listpack: 'series-1',
  listpackex: 'series-1',
  hashtable: 'series-3',
  skiplist: 'series-3',
};
const colourOf = (encoding: string): string => COLOURS[encoding] ?? 'series-2';

export function EncodingsPicture({ view, labels }: PictureProps<StoredValue[], Labels>): VNode {
  if (view.length === 0) return <p class="empty">{labels.noKeys}</p>;
  return (
    <div class="drawing">
      {view.map(({ name, type, encoding, length, bytes, layout, history }) => (
        <article key={name} class="stored-value" aria-label={name}>
          <header>
            <strong class="mono">{name}</strong>
            <span class="muted">{type}</span>
            <span class={`tag ${colourOf(encoding)}`}>{encoding}</span>
            <span class="spacer" />
            <span class="caption">{labels.size(length, bytes)}</span>
          </header>
          <div class={colourOf(encoding)}>{layout && <LayoutFigure layout={layout} labels={labels} />}</div>
          {view.length === 1 && history.length > 1 && <Growth history={history} labels={labels} />}
        </article>
      ))}
    </div>
  );
}

function LayoutFigure({ layout, labels }: { layout: Layout; labels: Labels }): VNode {
  const more = (count: number, shown: number): VNode | false =>
    count > shown && <li class="caption more">+{count - shown}</li>;
  switch (layout.kind) {
    case 'text':
      return (
        <div class="chips">
          <span class="chip">{layout.text}</span>
        </div>
      );
    case 'pack':
      return (
        <ol class="pack" aria-label={labels.pack}>
          <li class="pack-header">
            <span>{labels.header}</span>
            <code>{layout.headerHex}</code>
          </li>
          {layout.elements.map(({ text, hex }, at) => (
            <li key={`${text} ${at}`} class="arrives">
              <span>{text}</span>
              <code>{hex}</code>
            </li>
          ))}
          {more(layout.count, layout.elements.length)}
        </ol>
      );
    case 'table':
      return (
        <ol class="buckets" aria-label={labels.table}>
          {layout.buckets.map((names, at) => (
            <li key={at} class="bucket">
              <span class="caption">{labels.bucket(at)}</span>
              <div>
                {names.map((name) => (
                  <span key={name} class="chip arrives">
                    {name}
                  </span>
                ))}
                {Array.from({ length: BUCKET_SLOTS - names.length }, (_, slot) => (
                  <span key={slot} class="free-slot" />
                ))}
              </div>
            </li>
          ))}
          {more(layout.count, layout.buckets.length)}
        </ol>
      );
    case 'chain':
      return (
        <ol class="chain" aria-label={labels.chain}>
          {layout.nodes.map(({ shown, count }, at) => (
            <li key={at} class="chain-node">
              <ol class="pack">
                {shown.map((text, place) => (
                  <li key={place} class="arrives">
                    <span>{text}</span>
                  </li>
                ))}
                {more(count, shown.length)}
              </ol>
            </li>
          ))}
          {more(layout.count, layout.nodes.length)}
        </ol>
      );
  }
}

function Growth({ history, labels }: { history: readonly Measure[]; labels: Labels }): VNode {
  const most = Math.max(...history.map(({ bytes }) => bytes));
  return (
    <figure class="growth">
      <div>
        {history.map(({ encoding, length, bytes }, at) => (
          <span
            key={at}
            class={colourOf(encoding)}
            style={{ height: `${(100 * bytes) / most}%` }}
            title={`${encoding} · ${labels.size(length, bytes)}`}
          >
            {(at === history.length - 1 ||
              history[at + 1].encoding !== encoding ||
              history[at - 1]?.encoding !== encoding) && <small>{bytes}</small>}
          </span>
        ))}
      </div>
      <figcaption class="caption">{labels.growth}</figcaption>
    </figure>
  );
}
