import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { shown } from '../../text.ts';
import { Button, SearchBox } from '../../widgets/controls.tsx';
import { type Column, Table } from '../../widgets/data.tsx';
import { LongText } from '../../widgets/long-text.tsx';
import { Problem } from '../../widgets/states.tsx';
import type { ElementForms } from '../element-forms.ts';
import type { ViewerProps } from './viewer.ts';

export interface Page {
  readonly elements: readonly (readonly string[])[];
  /** Where the next page starts, if there is one. */
  readonly next: string | undefined;
}

export interface PageRequest {
  /** Undefined for the first page. */
  readonly at: string | undefined;
  /** What the reader has typed into the search box. */
  readonly find: string;
  readonly signal: AbortSignal;
}

interface Props extends ViewerProps {
  readonly columns: readonly Column[];
  readonly searchLabel: string;
  readonly forms?: ElementForms;
  readonly load: (request: PageRequest) => Promise<Page>;
  /** By default, each part of an element is a cell. */
  readonly cellsOf?: (element: readonly string[]) => ComponentChildren[];
}

export const PAGE_SIZE = 100;

/** Makes a page of what was read with room for one more element, which tells where the next page starts. */
export function pageOf(
  elements: readonly (readonly string[])[],
  startOf: (element: readonly string[]) => string,
): Page {
  return {
    elements: elements.slice(0, PAGE_SIZE),
    next: elements.length > PAGE_SIZE ? startOf(elements[PAGE_SIZE]) : undefined,
  };
}

/** A collection's elements, a page at a time, with what can be done to each. */
export function Elements({ columns, searchLabel, forms, load, cellsOf, revision, followMs, edit }: Props): VNode {
  const { place, go } = useSite();
  const { at, find = '' } = place;
  const {
    value: page,
    error,
    isLoading,
  } = useLoad((signal) => load({ at, find, signal }), [at, find, revision], followMs);
  /** For each page that Next has led to, the one before it. A cursor cannot be walked backwards. */
  const [earlier, setEarlier] = useState<ReadonlyMap<string | undefined, string | undefined>>(new Map());
  useEffect(() => setEarlier(new Map()), [find]);
  const canEdit = edit && forms;
  const actionsOf = (element: readonly string[]): ComponentChildren =>
    canEdit && (
      <>
        {forms.edit && (
          <Button
            icon="edit"
            label={`Edit ${shown(element[0], 40)}`}
            kind="quiet"
            onClick={() => forms.edit && edit(forms.edit(element))}
          />
        )}
        <Button
          icon="trash"
          label={`Delete ${shown(element[0], 40)}`}
          kind="quiet"
          onClick={() => edit(forms.remove(element))}
        />
      </>
    );
  const next = (): void => {
    setEarlier(new Map(earlier).set(page?.next, at));
    go({ at: page?.next }, 'replace');
  };
  return (
    <div class="stack">
      <div class="toolbar">
        <SearchBox
          label={searchLabel}
          value={find}
          onChange={(text) => go({ find: text || undefined, at: undefined }, 'replace')}
        />
        <span class="spacer" />
        {(at !== undefined || page?.next !== undefined) && (
          <>
            <Button
              icon="left"
              label={at === undefined || earlier.has(at) ? 'Previous page' : 'First page'}
              disabled={at === undefined}
              onClick={() => go({ at: earlier.get(at) }, 'replace')}
            />
            <Button
              icon="right"
              label="Next page"
              disabled={page?.next === undefined}
              onClick={() => isLoading || next()}
            />
          </>
        )}
        {canEdit && (
          <Button icon="plus" onClick={() => edit(forms.add)}>
            {forms.add.title}
          </Button>
        )}
      </div>
      <Problem error={error} />
      <div class="stack" aria-busy={isLoading}>
        {page && (
          <Table
            label="Elements"
            columns={canEdit ? [...columns, { title: 'Actions', kind: 'actions' }] : columns}
            rows={page.elements.map((element) => [
              ...(cellsOf?.(element) ?? element.map((part, index) => <LongText key={index} bytes={part} />)),
              actionsOf(element),
            ])}
          />
        )}
        {page?.elements.length === 0 && !isLoading && (
          <p class="muted">{find === '' ? 'There is nothing here.' : 'Nothing matches.'}</p>
        )}
      </div>
    </div>
  );
}
