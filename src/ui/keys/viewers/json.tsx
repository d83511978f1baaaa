import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { fromByteString, toByteString } from '../../../protocol/bytes.ts';
import { bytesText, numberText } from '../../../remote/analysis/wording.ts';
import { type Client, unlessRefused } from '../../site/client.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { shown } from '../../text.ts';
import { Button, Form } from '../../widgets/controls.tsx';
import { Problem } from '../../widgets/states.tsx';
import { PAGE_SIZE } from './elements.tsx';
import { indented, layOut } from './json-text.ts';
import { MAX_EDITED_BYTES, type ViewerProps } from './viewer.ts';

/** What a path selects: the server's array of matches, or if that is too large, paths that lead into it. */
type Selection = { readonly path: string } & (
  | { readonly matches: string; readonly count: number }
  | { readonly sizeBytes: number; readonly children: readonly string[]; readonly childCount: number }
);

const MAX_COLOURED_TOKENS = 20_000;
/** An object's names can only be had all at once. */
const MAX_LISTED_NAMES = 10_000;
const COLOURS = { name: 'series-2', string: 'series-1', number: 'series-3', word: 'series-4', mark: 'muted' };

export function JsonText({ json }: { json: string }): VNode {
  return useMemo(() => {
    const tokens = layOut(json);
    const coloured =
      tokens.length <= MAX_COLOURED_TOKENS &&
      tokens.map(({ text, kind }, at) => (
        <span key={at} class={COLOURS[kind]}>
          {text}
        </span>
      ));
    return <pre class="value">{coloured || indented(json)}</pre>;
  }, [json]);
}

export function JsonViewer({ name, revision, followMs, edit }: ViewerProps): VNode {
  const { client, place, go } = useSite();
  const typed = place.find ?? '$';
  const { value: selection, error } = useLoad(
    () => select(client, name, toByteString(typed)),
    [typed, revision],
    followMs,
  );
  const goTo = (path: string): void =>
    go({ find: /^\$?$/.test(path) ? undefined : path.replace(/^(?![$.[])/, '.').replace(/^(?!\$)/, '$$') });
  const found = selection && 'matches' in selection ? selection : undefined;
  const single = found?.count === 1 ? found.matches.slice(1, -1) : undefined;
  const openEditor = (): void =>
    found &&
    edit?.({
      title: found.path === '$' ? 'Edit document' : `Edit ${shown(found.path)}`,
      fields: [{ label: 'JSON', kind: 'json', value: indented(single ?? '') }],
      toEdit: ([json]) => ({
        checks: [{ read: ['JSON.GET', found.path], expected: found.matches }],
        writes: [['JSON.SET', found.path, json]],
      }),
    });
  return (
    <div class="stack">
      <div class="toolbar">
        <Form class="toolbar grow" onSubmit={({ path }) => goTo(path.trim())}>
          <input key={typed} class="mono grow" name="path" aria-label="Path" defaultValue={typed} />
          <Button>Select</Button>
        </Form>
        {edit && (
          <Button icon="edit" disabled={single === undefined || error !== undefined} onClick={openEditor}>
            Edit
          </Button>
        )}
      </div>
      <Problem error={error} />
      {found && found.count !== 1 && (
        <p class="muted">
          {found.count === 0 ? 'The path matches nothing.' : `The path has ${numberText(found.count)} matches.`}
        </p>
      )}
      {found && found.count > 0 && <JsonText json={fromByteString(single ?? found.matches)} />}
      {selection && 'children' in selection && (
        <>
          <p class="muted">
            This takes {bytesText(selection.sizeBytes)}, too much to show at once. Select a part of it.
          </p>
          <div class="field-list mono">
            {selection.children.map((path) => (
              <button key={path} type="button" class="link" onClick={() => goTo(fromByteString(path))}>
                {shown(path)}
              </button>
            ))}
            {selection.childCount > selection.children.length && (
              <span class="muted">{numberText(selection.childCount)} in all</span>
            )}
          </div>
        </>
      )}
    </div>
  );
}

async function select(client: Client, name: string, path: string): Promise<Selection> {
  const [types, sizes = []] = await Promise.all([
    client.call<string[]>('JSON.TYPE', name, path),
    client.call<string[]>('JSON.DEBUG MEMORY', name, path).catch(unlessRefused),
  ]);
  const sizeBytes = sizes.reduce((sum, size) => sum + Number(size), 0);
  if (sizeBytes <= MAX_EDITED_BYTES)
    return { path, matches: await client.call('JSON.GET', name, path), count: types.length };
  const type = types.length === 1 ? types[0] : undefined;
  if (type !== 'array' && type !== 'object') return { path, sizeBytes, children: [], childCount: 0 };
  const childCount = Number(
    (await client.call<string[]>(type === 'array' ? 'JSON.ARRLEN' : 'JSON.OBJLEN', name, path))[0],
  );
  let steps = Array.from({ length: type === 'array' ? Math.min(childCount, PAGE_SIZE) : 0 }, (_, at) => `[${at}]`);
  if (type === 'object' && childCount <= MAX_LISTED_NAMES) {
    const [names] = await client.call<string[][]>('JSON.OBJKEYS', name, path);
    steps = names
      .slice(0, PAGE_SIZE)
      .map((member) => (/^[a-z_]\w*$/i.test(member) ? `.${member}` : `[${JSON.stringify(member)}]`));
  }
  return { path, sizeBytes, children: steps.map((step) => path + step), childCount };
}
