import type { VNode } from 'preact';
import { pairsIn } from '../../../remote/plain-reply.ts';
import { type Client, unlessRefused } from '../../site/client.ts';
import { useSite } from '../../site/site.tsx';
import { searchPattern, shown, spanText } from '../../text.ts';
import type { Column } from '../../widgets/data.tsx';
import { LongText } from '../../widgets/long-text.tsx';
import { arrayForms, hashForms, listForms, setForms, sortedSetForms } from '../element-forms.ts';
import { Elements, PAGE_SIZE, type Page, type PageRequest, pageOf } from './elements.tsx';
import type { ViewerProps } from './viewer.ts';

const SEARCH_COUNT = 1000;
const LAST_ARRAY_INDEX = String(2n ** 64n - 2n);
const INDEX_AND_VALUE: Column[] = [
  { title: 'Index', kind: 'number' },
  { title: 'Value', kind: 'data' },
];

/** Scans until the page is full. A step's elements are kept together, so a page may be somewhat longer. */
async function scanPage(
  client: Client,
  command: string,
  name: string,
  { at = '0', find, signal }: PageRequest,
): Promise<Page> {
  const options = find === '' ? ['COUNT', PAGE_SIZE] : ['COUNT', SEARCH_COUNT, 'MATCH', searchPattern(find)];
  const elements = new Map<string, string[]>();
  let cursor = at;
  do {
    const [next, found] = await client.call<[string, string[]]>(command, name, cursor, ...options);
    for (const element of command === 'SSCAN' ? found.map((member) => [member]) : pairsIn(found))
      elements.set(element[0], element);
    cursor = next;
  } while (cursor !== '0' && elements.size < PAGE_SIZE && !signal.aborted);
  const { compare } = new Intl.Collator('en', { numeric: true });
  return {
    elements: [...elements.values()].sort(([a], [b]) => compare(a, b)),
    next: cursor === '0' ? undefined : cursor,
  };
}

/** Where a page starts in a collection that has indexes. */
function startOf({ at, find }: PageRequest): string {
  return at ?? (find.replace(/[\s,_]/g, '') || '0');
}

export function HashViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  const load = async (request: PageRequest): Promise<Page> => {
    const { elements, next } = await scanPage(client, 'HSCAN', props.name, request);
    const fields = elements.map(([field]) => field);
    // Only Redis 7.4 and later have these.
    const ttls = await client
      .call<string[]>('HPTTL', props.name, 'FIELDS', fields.length, ...fields)
      .catch(unlessRefused);
    return { elements: elements.map((element, at) => [...element, ttls?.[at] ?? '-1']), next };
  };
  return (
    <Elements
      {...props}
      columns={[
        { title: 'Field', kind: 'data' },
        { title: 'Value', kind: 'data' },
      ]}
      searchLabel="Search fields"
      forms={hashForms}
      load={load}
      cellsOf={([field, value, ttlMs]) => [
        <>
          {shown(field)} {Number(ttlMs) >= 0 && <span class="tag warn">TTL {spanText(Number(ttlMs))}</span>}
        </>,
        <LongText key="value" bytes={value} />,
      ]}
    />
  );
}

export function SetViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  return (
    <Elements
      {...props}
      columns={[{ title: 'Member', kind: 'data' }]}
      searchLabel="Search members"
      forms={setForms}
      load={(request) => scanPage(client, 'SSCAN', props.name, request)}
    />
  );
}

export function SortedSetViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  const load = async (request: PageRequest): Promise<Page> => {
    if (request.find !== '') return scanPage(client, 'ZSCAN', props.name, request);
    const start = Number(request.at ?? 0);
    const members = await client.call<string[]>('ZRANGE', props.name, start, start + PAGE_SIZE, 'WITHSCORES');
    return pageOf(
      pairsIn(members).map((pair, at) => [...pair, String(start + at)]),
      ([, , rank]) => rank,
    );
  };
  return (
    <Elements
      {...props}
      columns={[
        { title: 'Rank', kind: 'number' },
        { title: 'Member', kind: 'data' },
        { title: 'Score', kind: 'number' },
      ]}
      searchLabel="Search members"
      forms={sortedSetForms}
      load={load}
      cellsOf={([member, score, rank]) => [
        rank,
        <LongText key="member" bytes={member} />,
        /inf/.test(score) ? score : String(Number(score)),
      ]}
    />
  );
}

export function ListViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  const load = async (request: PageRequest): Promise<Page> => {
    const index = Number(startOf(request));
    if (!Number.isSafeInteger(index)) return { elements: [], next: undefined };
    const start = index < 0 ? Math.max(0, props.length + index) : index;
    const items = await client.call<string[]>('LRANGE', props.name, start, start + PAGE_SIZE);
    return pageOf(
      items.map((item, at) => [String(start + at), item]),
      ([next]) => next,
    );
  };
  return <Elements {...props} columns={INDEX_AND_VALUE} searchLabel="Go to index" forms={listForms} load={load} />;
}

export function ArrayViewer(props: ViewerProps): VNode {
  const { client } = useSite();
  const load = async (request: PageRequest): Promise<Page> =>
    pageOf(
      await client.call<string[][]>('ARSCAN', props.name, startOf(request), LAST_ARRAY_INDEX, 'LIMIT', PAGE_SIZE + 1),
      ([next]) => next,
    );
  return <Elements {...props} columns={INDEX_AND_VALUE} searchLabel="Go to index" forms={arrayForms} load={load} />;
}
