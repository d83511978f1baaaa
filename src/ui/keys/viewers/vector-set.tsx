import type { VNode } from 'preact';
import { toByteString } from '../../../protocol/bytes.ts';
import { numberText } from '../../../remote/analysis/wording.ts';
import { type Plain, pairsIn, recordOf } from '../../../remote/plain-reply.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { shown } from '../../text.ts';
import { Button } from '../../widgets/controls.tsx';
import { Card, Facts, Meter, Table } from '../../widgets/data.tsx';
import { LongText } from '../../widgets/long-text.tsx';
import { Problem } from '../../widgets/states.tsx';
import { Elements, PAGE_SIZE, type Page, type PageRequest, pageOf } from './elements.tsx';
import type { ViewerProps } from './viewer.ts';

const NEIGHBOURS = 10;
const SHOWN_DIMENSIONS = 16;

export function VectorSetViewer(props: ViewerProps): VNode {
  const { name, revision, followMs } = props;
  const { client, place, go } = useSite();
  const { value: info } = useLoad(
    async () => recordOf(await client.call<Plain[]>('VINFO', name)),
    [revision],
    followMs,
  );
  const load = async ({ at, find }: PageRequest): Promise<Page> => {
    const start = at ?? toByteString(find);
    const names = await client.call<string[]>('VRANGE', name, start === '' ? '-' : `[${start}`, '+', PAGE_SIZE + 1);
    const attributes = await Promise.all(names.map((element) => client.call<string | null>('VGETATTR', name, element)));
    return pageOf(
      names.map((element, index) => [element, attributes[index] ?? '']),
      ([next]) => next,
    );
  };
  return (
    <>
      {info && (
        <Facts
          facts={{
            Vectors: numberText(Number(info.size)),
            Dimensions: info['vector-dim'],
            Quantization: info['quant-type'],
            'Links (M)': info['hnsw-m'],
          }}
        />
      )}
      {place.view !== undefined && <Neighbours key={place.view} name={name} element={place.view} />}
      <Elements
        {...props}
        columns={[
          { title: 'Element', kind: 'data' },
          { title: 'Attributes', kind: 'data' },
        ]}
        searchLabel="Go to element"
        load={load}
        cellsOf={([element, attributes]) => [
          <button key="name" type="button" class="link" onClick={() => go({ view: element }, 'replace')}>
            {shown(element)}
          </button>,
          attributes && <LongText key="attributes" bytes={attributes} />,
        ]}
      />
    </>
  );
}

function Neighbours({ name, element }: { name: string; element: string }): VNode {
  const { client, go } = useSite();
  const { value, error } = useLoad(
    () =>
      Promise.all([
        client.call<string[] | null>('VEMB', name, element),
        client.call<string[]>('VSIM', name, 'ELE', element, 'WITHSCORES', 'COUNT', NEIGHBOURS),
      ]),
    [],
  );
  const vector = value?.[0] ?? [];
  return (
    <Card
      title={`Nearest to ${shown(element)}`}
      aside={
        <Button kind="quiet" onClick={() => go({ view: undefined }, 'replace')}>
          Close
        </Button>
      }
    >
      <Problem error={error} />
      <code class="muted">
        [
        {vector
          .slice(0, SHOWN_DIMENSIONS)
          .map((each) => Number(Number(each).toPrecision(4)))
          .join(', ')}
        {vector.length > SHOWN_DIMENSIONS && ', …'}]
      </code>
      <Table
        label="Nearest"
        columns={[{ title: 'Element', kind: 'data' }, { title: '' }, { title: 'Similarity', kind: 'number' }]}
        rows={pairsIn(value?.[1]).map(([neighbour, score]) => [
          shown(neighbour),
          <Meter key="bar" share={Number(score)} />,
          Number(score).toFixed(4),
        ])}
      />
    </Card>
  );
}
