import type { VNode } from 'preact';
import { bytesText } from '../../../src/remote/analysis/wording.ts';
import type { PictureProps } from '../lesson.ts';
import type { Labels } from './en.ts';
import type { FilesView } from './stage.ts';
import './picture.css';

const COLOURS = { aof: 'series-3', rdb: 'series-4', manifest: 'muted' };
/** The size that fills a file's bar, unless one is larger. */
const FULL_BAR_BYTES = 6000;

export function PersistencePicture({ view: { memory, files }, labels }: PictureProps<FilesView, Labels>): VNode {
  const fullBytes = Math.max(FULL_BAR_BYTES, ...files.map(({ sizeBytes }) => sizeBytes));
  return (
    <div class="memory-and-disk">
      <section aria-label={labels.memory}>
        <h4>{labels.memory}</h4>
        <div class={`holder ${memory ? 'series-1' : 'bad crashed'}`}>
          <header>
            <strong>{memory ? labels.running : labels.down}</strong>
          </header>
          <Lines lines={memory ?? []} count={memory?.length ?? 0} ifNone={memory ? labels.noKeys : labels.memoryGone} />
        </div>
      </section>
      <section aria-label={labels.disk}>
        <h4>{labels.disk}</h4>
        {files.length === 0 && <p class="caption">{labels.noFiles}</p>}
        {files.map(({ name, sizeBytes, kind, lines, count }) => (
          <article key={name} class={`holder arrives ${COLOURS[kind]}`} aria-label={name}>
            <header>
              <strong class="mono">{name.split('/').at(-1)}</strong>
              <span class="caption">{bytesText(sizeBytes)}</span>
            </header>
            <p class="caption">{labels.kinds[kind](count)}</p>
            {kind !== 'manifest' && (
              <span class="meter">
                <span style={{ width: `${(100 * sizeBytes) / fullBytes}%` }} />
              </span>
            )}
            <Lines lines={lines} count={count} />
          </article>
        ))}
      </section>
    </div>
  );
}

function Lines({ lines, count, ifNone }: { lines: readonly string[]; count: number; ifNone?: string }): VNode | null {
  if (count === 0) return ifNone ? <p class="caption">{ifNone}</p> : null;
  return (
    <ol>
      {count > lines.length && <li class="muted">…</li>}
      {lines.map((line, at) => (
        <li key={`${count - lines.length + at} ${line}`} class="arrives">
          {line}
        </li>
      ))}
    </ol>
  );
}
