import type { ComponentType, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Slice } from '../../protocol/slice.ts';
import { slotOf } from '../../protocol/slots.ts';
import { bytesText, numberText } from '../../remote/analysis/wording.ts';
import { LENGTHS } from '../../remote/lengths.ts';
import { unlessRefused } from '../site/client.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { shown, spanText } from '../text.ts';
import { Button } from '../widgets/controls.tsx';
import { Facts } from '../widgets/data.tsx';
import { useDialog } from '../widgets/dialog.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { EditDialog, type EditForm } from './edit-dialog.tsx';
import { ExpiryDialog, RenameDialog } from './key-dialogs.tsx';
import { describeKey, placeOfKey } from './key-facts.ts';
import { TypeTag } from './key-name.tsx';
import { ArrayViewer, HashViewer, ListViewer, SetViewer, SortedSetViewer } from './viewers/collections.tsx';
import { JsonViewer } from './viewers/json.tsx';
import { SKETCH_TYPES, SketchViewer } from './viewers/sketches.tsx';
import { StreamViewer } from './viewers/stream.tsx';
import { StringViewer } from './viewers/string.tsx';
import { TimeSeriesViewer } from './viewers/time-series.tsx';
import { VectorSetViewer } from './viewers/vector-set.tsx';
import type { ViewerProps } from './viewers/viewer.ts';

interface Props {
  readonly name: string;
  readonly onDelete: () => void;
  readonly onRenamed: (name: string) => void;
}

const VIEWERS = new Map<string, ComponentType<ViewerProps>>([
  ['string', StringViewer],
  ['hash', HashViewer],
  ['list', ListViewer],
  ['set', SetViewer],
  ['zset', SortedSetViewer],
  ['array', ArrayViewer],
  ['stream', StreamViewer],
  ['ReJSON-RL', JsonViewer],
  ['TSDB-TYPE', TimeSeriesViewer],
  ['vectorset', VectorSetViewer],
  ...SKETCH_TYPES.map((type) => [type, SketchViewer] as const),
]);

const REFRESH_MS = 2000;
/** A value of up to this size is read again with its facts. A larger one waits until the reader asks. */
const FOLLOWED_BYTES = 64 * 1024;

/** One key: its facts, what can be done to it, and its value. */
export function KeyPanel({ name, onDelete, onRenamed }: Props): VNode {
  const { client, survey, go } = useSite();
  const [revision, setRevision] = useState(0);
  const refresh = (): void => setRevision((before) => before + 1);
  const { value: facts, error } = useLoad(
    async () => {
      const described = await describeKey(client, name);
      const command = LENGTHS.get(described.type)?.command;
      const length = command && (await client.call(command, name).catch(unlessRefused));
      return { ...described, length: length === undefined ? undefined : Number(length) };
    },
    [revision],
    REFRESH_MS,
  );
  const [dialog, openDialog] = useDialog();
  const { type = 'none', ttlMs = -1, memoryBytes, encoding, length } = facts ?? {};
  const canEdit = !survey.isReadOnly && type !== 'none';
  const edit = (form: EditForm): void =>
    openDialog((close) => <EditDialog name={name} type={type} form={form} onSaved={refresh} onClose={close} />);
  const Viewer = VIEWERS.get(type);
  const unit = LENGTHS.get(type)?.unit ?? '';
  return (
    <section class="key-panel" aria-label="Key">
      <header>
        <span class="key-back">
          <Button icon="back" label="Back to the keys" kind="quiet" onClick={() => go(placeOfKey(undefined))} />
        </span>
        {facts && <TypeTag type={type} />}
        <h2 class="mono">{shown(name, 1024)}</h2>
        <div class="key-actions">
          <Button icon="refresh" label="Read the key again" kind="quiet" onClick={refresh} />
          {canEdit && (
            <>
              <Button
                icon="edit"
                label="Rename"
                kind="quiet"
                onClick={() =>
                  openDialog((close) => <RenameDialog name={name} onRenamed={onRenamed} onClose={close} />)
                }
              />
              <Button
                icon="clock"
                label="Set the TTL"
                kind="quiet"
                onClick={() =>
                  openDialog((close) => <ExpiryDialog name={name} ttlMs={ttlMs} onSaved={refresh} onClose={close} />)
                }
              />
              <Button icon="trash" label="Delete the key" kind="quiet" onClick={onDelete} />
            </>
          )}
        </div>
      </header>
      <Problem error={error} />
      {facts && type === 'none' && (
        <Empty icon="key" title="There is no such key">
          It has expired or been deleted, or has not been written yet.
        </Empty>
      )}
      {type !== 'none' && (
        <>
          <Facts
            facts={{
              TTL: ttlMs < 0 ? 'None' : spanText(ttlMs),
              Length:
                length !== undefined &&
                `${numberText(length)} ${length === 1 ? unit.replace(/ies$/, 'ys').slice(0, -1) : unit}`,
              Memory: memoryBytes !== undefined && bytesText(memoryBytes),
              Encoding: encoding,
              Slot: survey.isCluster && `${slotOf(Slice.of(name))} on ${client.holderOf(name)}`,
            }}
          />
          {Viewer ? (
            <Viewer
              key={type}
              name={name}
              type={type}
              length={length ?? 0}
              revision={revision}
              followMs={(memoryBytes ?? Number.POSITIVE_INFINITY) <= FOLLOWED_BYTES ? REFRESH_MS : undefined}
              edit={canEdit ? edit : undefined}
            />
          ) : (
            <Empty title="This type has no viewer">
              It belongs to a module, whose commands can be run in the console.
            </Empty>
          )}
        </>
      )}
      {dialog}
    </section>
  );
}
