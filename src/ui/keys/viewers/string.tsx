import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { fromByteString } from '../../../protocol/bytes.ts';
import { numberText } from '../../../remote/analysis/wording.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { isPlainText, toNotation } from '../../text.ts';
import { Button, Choice } from '../../widgets/controls.tsx';
import { Problem } from '../../widgets/states.tsx';
import { JsonText } from './json.tsx';
import { isJsonDocument } from './json-text.ts';
import { MAX_EDITED_BYTES, type ViewerProps } from './viewer.ts';

type View = 'json' | 'text' | 'escaped' | 'hex';

/** A browser is slow to lay out more than this as one text. */
const PART_BYTES = 64 * 1024;
const BYTES_A_LINE = 16;

export function StringViewer({ name, length, revision, followMs, edit }: ViewerProps): VNode {
  const { client, place, go } = useSite();
  const start = Number(place.at) < length ? Number(place.at) : 0;
  const isEditable = length <= MAX_EDITED_BYTES;
  const { value, error } = useLoad(
    async () => {
      // One byte more than may be edited shows whether the string has outgrown that since it was measured.
      const read = await client.call(
        'GETRANGE',
        name,
        ...(isEditable ? [0, MAX_EDITED_BYTES] : [start, start + PART_BYTES - 1]),
      );
      const whole = isEditable && read.length <= MAX_EDITED_BYTES ? read : undefined;
      return { whole, start, part: isEditable ? read.slice(start, start + PART_BYTES) : read };
    },
    [start, isEditable, revision],
    followMs,
  );
  const { whole, part = '' } = value ?? {};
  const views = useMemo((): Partial<Record<View, string>> => {
    const isJson = whole !== undefined && isPlainText(whole) && isJsonDocument(fromByteString(whole));
    return {
      ...(isJson && { json: 'JSON' }),
      ...(isPlainText(whole ?? part) && { text: 'Text' }),
      escaped: 'Escaped',
      hex: 'Hex',
    };
  }, [whole, part]);
  const view = (place.view && Object.hasOwn(views, place.view) ? place.view : Object.keys(views)[0]) as View;
  const text = useMemo(
    () => (view === 'hex' ? hexDump(part, value?.start ?? 0) : toNotation(part, view === 'escaped' ? view : 'text')),
    [view, part, value?.start],
  );
  const openEditor = (): void =>
    edit?.({
      title: 'Edit string',
      fields: [{ label: 'Value', kind: 'lines', value: whole }],
      toEdit: ([bytes]) => ({
        checks: [{ read: ['GET'], expected: whole ?? null }],
        writes: [['SET', bytes, 'KEEPTTL']],
      }),
    });
  if (!value) return <Problem error={error} />;
  return (
    <div class="stack">
      <div class="toolbar">
        <Choice<View> label="View" options={views} value={view} onChange={(next) => go({ view: next }, 'replace')} />
        <span class="spacer" />
        {length > PART_BYTES && view !== 'json' && (
          <>
            <span class="muted small">
              Bytes {numberText(start)} to {numberText(Math.min(length, start + PART_BYTES) - 1)}
            </span>
            <Button
              icon="left"
              label="Previous part"
              disabled={start === 0}
              onClick={() => go({ at: String(Math.max(0, start - PART_BYTES)) }, 'replace')}
            />
            <Button
              icon="right"
              label="Next part"
              disabled={start + PART_BYTES >= length}
              onClick={() => go({ at: String(start + PART_BYTES) }, 'replace')}
            />
          </>
        )}
        {edit &&
          (whole === undefined ? (
            <span class="muted small">Too large to edit here</span>
          ) : (
            <Button icon="edit" onClick={openEditor}>
              Edit
            </Button>
          ))}
      </div>
      <Problem error={error} />
      {view === 'json' ? (
        <JsonText json={fromByteString(whole ?? '')} />
      ) : (
        <pre class={`value ${view}`}>{text || <span class="muted">The string is empty.</span>}</pre>
      )}
    </div>
  );
}

function hexDump(bytes: string, offset: number): string {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += BYTES_A_LINE) {
    const line = bytes.slice(at, at + BYTES_A_LINE);
    lines.push(
      `${(offset + at).toString(16).padStart(8, '0')}  ${toNotation(line, 'hex').padEnd(3 * BYTES_A_LINE)} ${line.replace(/[^ -~]/g, '·')}`,
    );
  }
  return lines.join('\n');
}
