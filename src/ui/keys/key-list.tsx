import type { Ref, VNode } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { bytesText, numberText } from '../../remote/analysis/wording.ts';
import { unlessRefused } from '../site/client.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { shown, spanText } from '../text.ts';
import { Icon } from '../widgets/icon.tsx';
import { describeKey, type KeyFacts, placeOfKey } from './key-facts.ts';
import { TypeTag } from './key-name.tsx';
import { prefixesOf, rowsOf, type TreeRow } from './key-tree.ts';

interface Props {
  readonly keys: readonly string[];
  /** Whether these are all the keys that match. If not, a folder may have more than it shows. */
  readonly isComplete: boolean;
  readonly treeRef: Ref<HTMLDivElement>;
  /** Changes when the keys' facts should be asked for again. */
  readonly revision: number;
  readonly onSearchFolder: (prefix: string) => void;
  readonly onDelete: (key: string) => void;
}

const ROW_PX = 30;
const INDENT_PX = 14;
const MAX_INDENTS = 8;
/** Rows are drawn and described in blocks of this many, so that a small scroll asks the server nothing. */
const BLOCK_ROWS = 10;
/** With so few keys, every folder starts open. */
const FEW_KEYS = 40;
const REFRESH_MS = 3000;

const idOf = ({ folder, path }: TreeRow): string => `${folder ? 'folder' : 'key'} ${path}`;

/** The keys as a tree. Only the rows in view exist, and only their keys are asked about. */
export function KeyList({ keys, isComplete, treeRef, revision, onSearchFolder, onDelete }: Props): VNode {
  const { client, place, go } = useSite();
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());

  const rows = useMemo(
    () =>
      rowsOf(
        keys,
        (prefix) => toggled.get(prefix) ?? (keys.length <= FEW_KEYS || keys.every((key) => key.startsWith(prefix))),
      ),
    [keys, toggled],
  );
  const [activeId, setActiveId] = useState(`key ${place.key}`);
  const found = useMemo(() => rows.findIndex((row) => idOf(row) === activeId), [rows, activeId]);
  // When the active row goes, the one that takes its place is active.
  const lastActive = useRef(0);
  const active = found >= 0 ? found : Math.min(lastActive.current, rows.length - 1);
  lastActive.current = active;
  // A key that is opened from elsewhere is shown in its folder.
  useLayoutEffect(() => {
    const { key } = place;
    if (key === undefined) return;
    setActiveId(`key ${key}`);
    setToggled((before) => new Map([...before, ...prefixesOf(key).map((prefix) => [prefix, true] as const)]));
  }, [place.key]);

  const content = useRef<HTMLDivElement>(null);
  const [topBlock, setTopBlock] = useState(0);
  const first = Math.max(0, topBlock - 1) * BLOCK_ROWS;
  const inView = rows.slice(first, (topBlock + 1) * BLOCK_ROWS + Math.ceil(innerHeight / ROW_PX));
  const keysInView = inView.flatMap(({ folder, path }) => (folder ? [] : path));
  const { value: facts } = useLoad(
    async () =>
      new Map(
        await Promise.all(
          keysInView.map(async (key) => [key, await describeKey(client, key).catch(unlessRefused)] as const),
        ),
      ),
    [client, revision, JSON.stringify(keysInView)],
    REFRESH_MS,
  );
  useLayoutEffect(() => {
    const tree = content.current?.parentElement as HTMLElement;
    tree.scrollTop = Math.max(Math.min(tree.scrollTop, active * ROW_PX), (active + 1) * ROW_PX - tree.clientHeight);
  }, [activeId, found >= 0]);

  const toggle = ({ path, folder }: TreeRow): void => setToggled(new Map(toggled).set(path, !folder?.isOpen));
  const choose = (row: TreeRow): void => {
    setActiveId(idOf(row));
    if (row.folder) toggle(row);
    else go(placeOfKey(row.path));
  };
  const moveTo = (at: number): void => setActiveId(idOf(rows[Math.max(0, Math.min(rows.length - 1, at))]));
  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[active];
    const parent = (): number => rows.findLastIndex(({ depth }, at) => at < active && depth < row.depth);
    const action = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      PageDown: () => moveTo(active + 2 * BLOCK_ROWS),
      PageUp: () => moveTo(active - 2 * BLOCK_ROWS),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      ArrowRight: () => row.folder && (row.folder.isOpen ? moveTo(active + 1) : toggle(row)),
      ArrowLeft: () => (row.folder?.isOpen ? toggle(row) : row.depth > 0 && moveTo(parent())),
      Enter: () => choose(row),
      ' ': () => choose(row),
      f: () => row.folder && onSearchFolder(row.path),
      Delete: () => !row.folder && onDelete(row.path),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const onClick = ({ target }: MouseEvent): void => {
    const row = rows[Number((target as Element).closest<HTMLElement>('[data-row]')?.dataset.row)];
    if (!row) return;
    if ((target as Element).closest('.folder-search')) onSearchFolder(row.path);
    else choose(row);
  };

  const treeId = useId();
  return (
    <div
      ref={treeRef}
      class="key-tree"
      role="tree"
      aria-label="Keys"
      tabIndex={0}
      aria-activedescendant={`${treeId}-${active}`}
      onKeyDown={onKeyDown}
      onClick={onClick}
      onScroll={(event) => setTopBlock(Math.floor(event.currentTarget.scrollTop / ROW_PX / BLOCK_ROWS))}
    >
      <div ref={content} style={{ height: `${rows.length * ROW_PX}px`, paddingTop: `${first * ROW_PX}px` }}>
        {inView.map((row, at) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its active row.
          <div
            key={idOf(row)}
            id={`${treeId}-${first + at}`}
            data-row={first + at}
            class={`key-row ${first + at === active ? 'active' : ''}`}
            style={{ height: `${ROW_PX}px`, paddingLeft: `${(Math.min(row.depth, MAX_INDENTS) + 0.8) * INDENT_PX}px` }}
            role="treeitem"
            title={shown(row.path)}
            aria-level={row.depth + 1}
            aria-expanded={row.folder?.isOpen}
            aria-selected={!row.folder && row.path === place.key}
          >
            {row.folder ? (
              <FolderCells row={row} isComplete={isComplete} />
            ) : (
              <KeyCells row={row} facts={facts?.get(row.path)} />
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

function FolderCells({ row: { path, labelAt, folder }, isComplete }: { row: TreeRow; isComplete: boolean }): VNode {
  return (
    <>
      <Icon name="right" />
      <span class="key-label">{shown(path.slice(labelAt))}</span>
      <span class="folder-search" title="Search this prefix (F)">
        <Icon name="filter" />
      </span>
      <span class="key-size">
        {numberText(folder?.keyCount ?? 0)}
        {isComplete ? '' : '+'} keys
      </span>
    </>
  );
}

function KeyCells({ row: { path, labelAt }, facts }: { row: TreeRow; facts: KeyFacts | undefined }): VNode {
  return (
    <>
      {facts ? <TypeTag type={facts.type} /> : <span class="type-tag" />}
      <span class="key-label">{shown(path.slice(labelAt))}</span>
      {facts && facts.ttlMs >= 0 && (
        <span class="key-ttl">
          <Icon name="clock" />
          {spanText(facts.ttlMs)}
        </span>
      )}
      <span class="key-encoding">{facts?.encoding}</span>
      <span class="key-size">{facts?.memoryBytes !== undefined && bytesText(facts.memoryBytes)}</span>
    </>
  );
}
