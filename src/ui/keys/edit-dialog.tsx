import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useSite } from '../site/site.tsx';
import { shown } from '../text.ts';
import { BytesField, type FieldSpec } from '../widgets/bytes-field.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { applyEdit, Conflict, type Edit } from './edit.ts';

/** A change that the reader can make to a value. */
export interface EditForm {
  readonly title: string;
  readonly fields: readonly FieldSpec[];
  /** For a deletion, which has no fields: what will go. */
  readonly doomed?: string;
  /** Takes what the fields hold. Of its checks, only the first may lack a `problem`. */
  toEdit(values: string[]): Edit;
}

interface Props {
  readonly name: string;
  readonly type: string;
  readonly form: EditForm;
  readonly onSaved: () => void;
  readonly onClose: () => void;
}

export function EditDialog({ name, type, form, onSaved, onClose }: Props): VNode {
  const { client } = useSite();
  const { title, fields, doomed } = form;
  const values = useRef(fields.map(({ value = '' }) => value));
  /** What the reader has been shown of someone else's change, and may now overwrite. */
  const [newer, setNewer] = useState<string | undefined>(undefined);
  const save = async (): Promise<void> => {
    const { checks, writes } = form.toEdit(values.current);
    const renewed = checks.map((check, at) =>
      at === 0 && newer !== undefined ? { ...check, expected: newer } : check,
    );
    await applyEdit(client, name, type, { checks: renewed, writes }).catch((error: Error) => {
      if (error instanceof Conflict && doomed === undefined) setNewer(error.current ?? undefined);
      throw error;
    });
    onSaved();
  };
  const action = doomed !== undefined ? 'Delete' : newer === undefined ? 'Save' : 'Overwrite';
  return (
    <Dialog title={title} action={action} isDangerous={action !== 'Save'} onSubmit={save} onClose={onClose}>
      {doomed !== undefined && <pre class="value">{shown(doomed)}</pre>}
      {fields.map((field, at) => (
        <BytesField key={field.label} {...field} onChange={(bytes) => values.current.splice(at, 1, bytes)} />
      ))}
      {newer !== undefined && (
        <div class="stack">
          <strong>On the server now</strong>
          <pre class="value">{shown(newer, 1000)}</pre>
        </div>
      )}
    </Dialog>
  );
}
