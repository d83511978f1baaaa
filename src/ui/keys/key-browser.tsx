import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { fromByteString } from '../../protocol/bytes.ts';
import { countText, numberText } from '../../remote/analysis/wording.ts';
import { useShortcuts } from '../site/shortcut.ts';
import { keyCount, useSite } from '../site/site.tsx';
import { escapeGlob } from '../text.ts';
import { Button, SearchBox } from '../widgets/controls.tsx';
import { useDialog } from '../widgets/dialog.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { DeleteKeyDialog, NewKeyDialog } from './key-dialogs.tsx';
import { placeOfKey, TYPES } from './key-facts.ts';
import { KeyList } from './key-list.tsx';
import { KeyPanel } from './key-panel.tsx';
import { useListing } from './use-listing.ts';
import './keys.css';

export function KeyBrowser(): VNode {
  const site = useSite();
  const { client, survey, place, go } = site;
  const { search = '', type, key } = place;
  const [revision, setRevision] = useState(0);
  const refresh = (): void => setRevision((before) => before + 1);
  const total = keyCount(site);
  const listing = useListing(search, type, total, revision);
  // The Back button can change the database under a dialog, which must not then delete a key there.
  const [dialog, openDialog] = useDialog(client);
  const searchBox = useRef<HTMLInputElement>(null);
  const tree = useRef<HTMLDivElement>(null);
  useShortcuts((pressed) => {
    if (pressed === '/') searchBox.current?.select();
    return pressed === '/';
  });

  const onGone = (name: string): void => {
    listing.forget(name);
    // After the dialog has closed, which gives the focus back to a button that is gone.
    setTimeout(() => tree.current?.focus());
    if (name === key) go(placeOfKey(undefined), 'replace');
  };
  const onNamed = (name: string): void => {
    listing.remember(name);
    go(placeOfKey(name));
  };
  const create = (): void => openDialog((close) => <NewKeyDialog onCreated={onNamed} onClose={close} />);
  const remove = (name: string): void => {
    if (!survey.isReadOnly)
      openDialog((close) => <DeleteKeyDialog name={name} onDeleted={() => onGone(name)} onClose={close} />);
  };
  const isFiltered = search !== '' || type !== undefined;
  const { keys, isComplete, isLoading, error } = listing;
  return (
    <div class={`key-browser ${key === undefined ? '' : 'has-key'}`}>
      <section class="key-side" aria-label="Key list">
        <div class="toolbar">
          <SearchBox
            label="Search keys"
            value={search}
            inputRef={searchBox}
            onChange={(text) => go({ search: text || undefined }, 'replace')}
            onArrowDown={() => tree.current?.focus()}
          />
          <select
            aria-label="Type"
            value={type ?? ''}
            onChange={(event) => go({ type: event.currentTarget.value || undefined }, 'replace')}
          >
            <option value="">All types</option>
            {[...TYPES].map(([name, [title]]) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
          {!survey.isReadOnly && <Button icon="plus" label="New key" kind="primary" onClick={create} />}
        </div>
        <Problem error={error} />
        {keys.length > 0 ? (
          <KeyList
            key={client.db}
            keys={keys}
            isComplete={isComplete}
            treeRef={tree}
            revision={revision}
            onDelete={remove}
            onSearchFolder={(prefix) => go({ search: `${escapeGlob(fromByteString(prefix))}*` })}
          />
        ) : !isComplete ? (
          <div class="spacer" />
        ) : isFiltered ? (
          <Empty icon="search" title="No key matches">
            A search finds the names that contain it. With * or ? it is a pattern for the whole name.
          </Empty>
        ) : (
          <Empty icon="key" title="This database is empty">
            Keys will appear here as they are written.
            {!survey.isReadOnly && (
              <Button icon="plus" onClick={create}>
                Create a key
              </Button>
            )}
          </Empty>
        )}
        <footer>
          <output>
            {isComplete && !isFiltered
              ? countText(keys.length, 'key')
              : `${numberText(keys.length)} of ${countText(total, 'key')}`}
            {!isComplete &&
              isFiltered &&
              ` · ${Math.min(99, Math.floor((100 * listing.visited) / Math.max(1, total)))}% searched`}
          </output>
          {!isComplete && !error && (
            <Button onClick={() => isLoading || listing.loadMore()}>{isLoading ? 'Scanning…' : 'Load more'}</Button>
          )}
          <Button icon="refresh" label="List the keys again" kind="quiet" onClick={refresh} />
        </footer>
      </section>
      {key === undefined ? (
        <div class="key-panel">
          {keys.length > 0 && (
            <Empty icon="key" title="Choose a key">
              <span>
                <kbd>/</kbd> searches · <kbd>↑</kbd> <kbd>↓</kbd> move · <kbd>Enter</kbd> opens
              </span>
            </Empty>
          )}
        </div>
      ) : (
        <KeyPanel
          key={`${client.db} ${client.keyHolders} ${key}`}
          name={key}
          onDelete={() => remove(key)}
          onRenamed={(name) => {
            listing.forget(key);
            onNamed(name);
          }}
        />
      )}
      {dialog}
    </div>
  );
}
