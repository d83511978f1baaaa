// What can be done to a key as a whole.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useSite } from '../site/site.tsx';
import { shown } from '../text.ts';
import { BytesField } from '../widgets/bytes-field.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { applyEdit } from './edit.ts';
import type { EditForm } from './edit-dialog.tsx';
import { arrayForms, hashForms, listForms, setForms, sortedSetForms, streamForms } from './element-forms.ts';
import { TYPES } from './key-facts.ts';

interface Props {
  readonly name: string;
  readonly onClose: () => void;
}

/** What each type of new key starts with. */
const FIRST_VALUES: Record<string, Pick<EditForm, 'fields' | 'toEdit'>> = {
  string: {
    fields: [{ label: 'Value', kind: 'lines' }],
    toEdit: ([value]) => ({ checks: [], writes: [['SET', value]] }),
  },
  hash: hashForms.add,
  list: listForms.add,
  set: setForms.add,
  zset: sortedSetForms.add,
  stream: streamForms.add,
  array: arrayForms.add,
  'ReJSON-RL': {
    fields: [{ label: 'JSON', kind: 'json', value: '{}' }],
    toEdit: ([json]) => ({ checks: [], writes: [['JSON.SET', '$', json]] }),
  },
};

export function NewKeyDialog({
  onCreated,
  onClose,
}: Omit<Props, 'name'> & { onCreated: (name: string) => void }): VNode {
  const { client } = useSite();
  const [type, setType] = useState('string');
  const [name, setName] = useState('');
  const typed = useRef(new Map<string, string>());
  const { fields, toEdit } = FIRST_VALUES[type];
  const create = async (): Promise<void> => {
    if (name === '') throw new Error('Give the key a name.');
    await applyEdit(
      client,
      name,
      'none',
      toEdit(fields.map(({ label, value = '' }) => typed.current.get(label) ?? value)),
    );
    onCreated(name);
  };
  return (
    <Dialog title="New key" action="Create" onSubmit={create} onClose={onClose}>
      <BytesField label="Name" kind="line" placeholder="user:42" onChange={setName} />
      <div class="field">
        <label for="new-key-type">Type</label>
        <select id="new-key-type" value={type} onChange={(event) => setType(event.currentTarget.value)}>
          {Object.keys(FIRST_VALUES).map((each) => (
            <option key={each} value={each}>
              {TYPES.get(each)?.[0]}
            </option>
          ))}
        </select>
      </div>
      {fields.map((field) => (
        <BytesField
          key={`${type} ${field.label}`}
          {...field}
          value={typed.current.get(field.label) ?? field.value}
          onChange={(bytes) => typed.current.set(field.label, bytes)}
        />
      ))}
    </Dialog>
  );
}

export function DeleteKeyDialog({ name, onDeleted, onClose }: Props & { onDeleted: () => void }): VNode {
  const { client } = useSite();
  return (
    <Dialog
      title="Delete this key?"
      action="Delete"
      isDangerous
      onSubmit={() => client.call('UNLINK', name).then(onDeleted)}
      onClose={onClose}
    >
      <pre class="value">{shown(name)}</pre>
      <p class="muted">This cannot be undone.</p>
    </Dialog>
  );
}

export function RenameDialog({ name, onRenamed, onClose }: Props & { onRenamed: (name: string) => void }): VNode {
  const { client } = useSite();
  const [newName, setNewName] = useState(name);
  const rename = async (): Promise<void> => {
    if (newName === name) return;
    if ((await client.call('RENAMENX', name, newName)) === '0') throw new Error('A key with this name exists already.');
    onRenamed(newName);
  };
  return (
    <Dialog title="Rename key" action="Rename" onSubmit={rename} onClose={onClose}>
      <BytesField label="Name" kind="line" value={name} onChange={setNewName} />
    </Dialog>
  );
}

export function ExpiryDialog({ name, ttlMs, onSaved, onClose }: Props & { ttlMs: number; onSaved: () => void }): VNode {
  const { client } = useSite();
  const first = ttlMs < 0 ? '' : String(Math.ceil(ttlMs / 1000));
  const [seconds, setSeconds] = useState(first);
  const save = async (): Promise<void> => {
    const text = seconds.trim();
    // A TTL of zero or less would delete the key without asking.
    if (!/^([1-9]\d*)?$/.test(text)) throw new Error('Give a whole number of seconds above zero, or nothing.');
    await (text === '' ? client.call('PERSIST', name) : client.call('EXPIRE', name, text));
    onSaved();
  };
  return (
    <Dialog title="Time to live" action="Save" onSubmit={save} onClose={onClose}>
      <BytesField
        label="Seconds"
        kind="number"
        value={first}
        placeholder="Empty: the key does not expire"
        onChange={setSeconds}
      />
    </Dialog>
  );
}
