import type { VNode } from 'preact';
import { toByteString } from '../../protocol/bytes.ts';
import { countText, numberText } from '../../remote/analysis/wording.ts';
import { type Plain, pairsIn, recordOf } from '../../remote/plain-reply.ts';
import { KeyLink } from '../keys/key-name.tsx';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { shown } from '../text.ts';
import { Button, Form } from '../widgets/controls.tsx';
import { Card, Facts, Table } from '../widgets/data.tsx';
import { FieldList } from '../widgets/field-list.tsx';
import { Empty, Problem } from '../widgets/states.tsx';

const PAGE_SIZE = 20;
const REFRESH_MS = 3000;

/** The query engine's indexes, each with its schema and a box for queries. */
export function Indexes(): VNode {
  const { client, place, go } = useSite();
  const [node] = client.keyHolders;
  const { value: names, error } = useLoad(
    async () => (await client.onNode<string[]>(node, 'FT._LIST')).sort(),
    [client, node],
    REFRESH_MS,
  );
  // A read-only interface refuses a command that its server does not know.
  if (error && /unknown command|^READONLY/.test(error.message))
    return (
      <Empty icon="search" title="This server has no query engine">
        Indexes need the FT commands of respite, Redis 8 or Redis Stack.
      </Empty>
    );
  if (names?.length === 0)
    return (
      <Empty icon="search" title="There is no index yet">
        An index makes hashes or JSON documents searchable. Create one in the console:
        <code>FT.CREATE users PREFIX 1 user: SCHEMA name TEXT</code>
      </Empty>
    );
  const index = names?.find((name) => name === place.index) ?? names?.[0];
  return (
    <div class="page">
      <Problem error={error} />
      {index !== undefined && (
        <>
          <Form onSubmit={({ query }) => go({ query: query.trim() || undefined, from: undefined })}>
            <select
              aria-label="Index"
              value={index}
              onChange={(event) => go({ index: event.currentTarget.value, query: undefined, from: undefined })}
            >
              {names?.map((name) => (
                <option key={name} value={name}>
                  {shown(name)}
                </option>
              ))}
            </select>
            <input
              key={index}
              class="mono grow"
              name="query"
              aria-label="Query"
              placeholder="Words, @field:{tag} or @field:[1 10]"
              defaultValue={place.query}
            />
            <Button icon="search" kind="primary">
              Search
            </Button>
          </Form>
          <Schema key={`schema ${index}`} node={node} index={index} />
          <Results key={`results ${index}`} node={node} index={index} />
        </>
      )}
    </div>
  );
}

function Schema({ node, index }: { node: string; index: string }): VNode {
  const { client } = useSite();
  const { value: info, error } = useLoad(
    async () => recordOf<Plain>(await client.onNode<Plain[]>(node, 'FT.INFO', index)),
    [client, node],
    REFRESH_MS,
  );
  if (!info) return <Problem error={error} />;
  const { key_type: keyType, prefixes } = recordOf<Plain>(info.index_definition);
  // Flags such as SORTABLE follow without a value, so only the first three pairs are in step.
  const fields = (info.attributes as Plain[][]).map((attribute) => recordOf(attribute.slice(0, 6)));
  return (
    <Card title="Schema">
      <Facts
        facts={{
          Documents: numberText(Number(info.num_docs)),
          On: `${keyType} · ${(prefixes as string[]).map((prefix) => `${prefix && shown(prefix)}*`).join(', ')}`,
          'Failed to index': Number(info.hash_indexing_failures) > 0 && (
            <span class="bad">{numberText(Number(info.hash_indexing_failures))}</span>
          ),
          Indexed: Number(info.percent_indexed) < 1 && `${Math.floor(100 * Number(info.percent_indexed))}%`,
          Fields: (
            <div class="field-list">
              {fields.map(({ attribute, type }) => (
                <span key={attribute}>
                  <code>@{shown(attribute)}</code> <span class="tag series-2">{type.toLowerCase()}</span>
                </span>
              ))}
            </div>
          ),
        }}
      />
    </Card>
  );
}

function Results({ node, index }: { node: string; index: string }): VNode {
  const { client, place, go } = useSite();
  const { query = '*' } = place;
  const from = Number(place.from ?? 0);
  const { value, error } = useLoad(
    () => client.onNode<Plain[]>(node, 'FT.SEARCH', index, toByteString(query), 'LIMIT', from, PAGE_SIZE, 'DIALECT', 2),
    [client, node, query, from],
  );
  if (error || !value) return <Problem error={error} />;
  const total = Number(value[0]);
  const hits = pairsIn<Plain>(value.slice(1));
  const pager = total > PAGE_SIZE && (
    <div class="toolbar">
      <span class="muted small">
        {numberText(from + 1)} to {numberText(from + hits.length)}
      </span>
      <Button
        icon="left"
        label="Previous page"
        disabled={from === 0}
        onClick={() => go({ from: String(Math.max(0, from - PAGE_SIZE)) }, 'replace')}
      />
      <Button
        icon="right"
        label="Next page"
        disabled={from + PAGE_SIZE >= total}
        onClick={() => go({ from: String(from + PAGE_SIZE) }, 'replace')}
      />
    </div>
  );
  return (
    <Card title={total === 0 ? 'No document matches' : countText(total, 'result')} aside={pager}>
      {total > 0 && (
        <Table
          label="Results"
          columns={[
            { title: 'Key', kind: 'data' },
            { title: 'Fields', kind: 'data' },
          ]}
          rows={hits.map(([key, fields]) => [
            <KeyLink key="key" name={key} />,
            <FieldList key="fields" fields={pairsIn(fields)} />,
          ])}
        />
      )}
    </Card>
  );
}
