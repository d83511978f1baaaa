import type { VNode } from 'preact';
import { toByteString } from '../../../protocol/bytes.ts';
import { numberText } from '../../../remote/analysis/wording.ts';
import { type Plain, pairsIn, recordOf } from '../../../remote/plain-reply.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { dateText, shown, spanText } from '../../text.ts';
import { Table } from '../../widgets/data.tsx';
import { FieldList } from '../../widgets/field-list.tsx';
import { Problem } from '../../widgets/states.tsx';
import { streamForms } from '../element-forms.ts';
import { Elements, PAGE_SIZE, type Page, type PageRequest, pageOf } from './elements.tsx';
import type { ViewerProps } from './viewer.ts';

const REFRESH_MS = 2000;

export function StreamViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  const load = async ({ at, find }: PageRequest): Promise<Page> => {
    const entries = await client.call<[string, string[]][]>(
      'XREVRANGE',
      props.name,
      at ?? (toByteString(find.trim()) || '+'),
      '-',
      'COUNT',
      PAGE_SIZE + 1,
    );
    return pageOf(
      entries.map(([id, fields]) => [id, ...fields]),
      ([id]) => id,
    );
  };
  return (
    <>
      <Groups {...props} />
      <Elements
        {...props}
        columns={[
          { title: 'ID, newest first', kind: 'narrow' },
          { title: 'Fields', kind: 'data' },
        ]}
        searchLabel="Go to ID"
        forms={streamForms}
        load={load}
        cellsOf={([id, ...fields]) => [
          <>
            <code>{id}</code>
            <div class="muted small">{dateText(Number.parseInt(id, 10))}</div>
          </>,
          <FieldList key={id} fields={pairsIn(fields)} />,
        ]}
      />
    </>
  );
}

function Groups({ name, revision }: ViewerProps): VNode {
  const { client, place, go } = useSite();
  const rowsOf = async (command: string, ...args: string[]): Promise<Record<string, string | null>[]> =>
    (await client.call<Plain[]>(command, name, ...args)).slice(0, PAGE_SIZE).map((row) => recordOf<string | null>(row));
  const { value, error } = useLoad(
    async () => {
      const groups = await rowsOf('XINFO GROUPS');
      const chosen = groups.find((group) => group.name === place.view)?.name;
      return { groups, consumers: typeof chosen === 'string' ? await rowsOf('XINFO CONSUMERS', chosen) : undefined };
    },
    [revision, place.view],
    REFRESH_MS,
  );
  const count = (text: string | null | undefined): string => (text ? numberText(Number(text)) : 'unknown');
  if (!value?.groups.length) return <Problem error={error} />;
  return (
    <>
      <Table
        label="Groups"
        columns={[
          { title: 'Group', kind: 'data' },
          { title: 'Consumers', kind: 'number' },
          { title: 'Pending', kind: 'number' },
          { title: 'Lag', kind: 'number' },
          { title: 'Last delivered', kind: 'number', isMinor: true },
        ]}
        rows={value.groups.map((group) => [
          <button
            key="name"
            type="button"
            class="link"
            aria-expanded={group.name === place.view}
            onClick={() => go({ view: group.name === place.view ? undefined : (group.name ?? '') }, 'replace')}
          >
            {shown(group.name ?? '')}
          </button>,
          count(group.consumers),
          count(group.pending),
          <span key="lag" class={Number(group.lag) > 0 ? 'warn' : ''}>
            {count(group.lag)}
          </span>,
          <code key="id">{group['last-delivered-id']}</code>,
        ])}
      />
      {value.consumers && (
        <Table
          label="Consumers"
          columns={[
            { title: `Consumer of ${shown(place.view ?? '')}`, kind: 'data' },
            { title: 'Pending', kind: 'number' },
            { title: 'Idle', kind: 'number' },
          ]}
          rows={value.consumers.map((consumer) => [
            shown(consumer.name ?? ''),
            count(consumer.pending),
            spanText(Number(consumer.idle)),
          ])}
        />
      )}
    </>
  );
}
