// The types that cannot list what was put into them. Each shows its parameters, and answers the question that it is for.
import type { VNode } from 'preact';
import { toByteString } from '../../../protocol/bytes.ts';
import { numberText } from '../../../remote/analysis/wording.ts';
import { type Plain, pairsIn } from '../../../remote/plain-reply.ts';
import { useSite } from '../../site/site.tsx';
import { useLoad } from '../../site/use-load.ts';
import { shown } from '../../text.ts';
import { SearchBox } from '../../widgets/controls.tsx';
import { Facts, Table } from '../../widgets/data.tsx';
import { Problem } from '../../widgets/states.tsx';
import { PAGE_SIZE } from './elements.tsx';
import type { ViewerProps } from './viewer.ts';

type Call = <Reply extends Plain = string>(command: string, ...args: (string | number)[]) => Promise<Reply>;

interface Sketch {
  /** The command that gives its parameters. */
  readonly info: string;
  /** What the search box asks for, if the sketch needs to be asked about an item. */
  readonly question?: string;
  readonly columns: readonly [string, string];
  rows(call: Call, item: string): Promise<(readonly [string, string])[]>;
}

const QUANTILES = ['0', '0.25', '0.5', '0.75', '0.9', '0.99', '0.999', '1'];

const SKETCHES: Record<string, Sketch> = {
  'MBbloom--': {
    info: 'BF.INFO',
    question: 'Look for an item',
    columns: ['Item', 'Was it added?'],
    rows: async (call, item) => [[item, (await call('BF.EXISTS', item)) === '1' ? 'Probably' : 'No']],
  },
  MBbloomCF: {
    info: 'CF.INFO',
    question: 'Count an item',
    columns: ['Item', 'Count, at most'],
    rows: async (call, item) => [[item, await call('CF.COUNT', item)]],
  },
  'CMSk-TYPE': {
    info: 'CMS.INFO',
    question: 'Count an item',
    columns: ['Item', 'Count, at most'],
    rows: async (call, item) => [[item, (await call<string[]>('CMS.QUERY', item))[0]]],
  },
  'TopK-TYPE': {
    info: 'TOPK.INFO',
    columns: ['Item', 'Estimated count'],
    rows: async (call) => pairsIn(await call<string[]>('TOPK.LIST', 'WITHCOUNT')).slice(0, PAGE_SIZE),
  },
  'TDIS-TYPE': {
    info: 'TDIGEST.INFO',
    columns: ['Quantile', 'Estimated value'],
    rows: async (call) =>
      (await call<string[]>('TDIGEST.QUANTILE', ...QUANTILES)).map((value, at) => [QUANTILES[at], value]),
  },
  trietype0: {
    info: 'FT.SUGLEN',
    question: 'Complete a prefix',
    columns: ['Suggestion', 'Score'],
    rows: async (call, prefix) => pairsIn(await call<string[]>('FT.SUGGET', prefix, 'WITHSCORES', 'MAX', PAGE_SIZE)),
  },
};

export const SKETCH_TYPES = Object.keys(SKETCHES);

export function SketchViewer({ name, type, revision, followMs }: ViewerProps): VNode {
  const { client, place, go } = useSite();
  const { info, question, columns, rows } = SKETCHES[type];
  const { find = '' } = place;
  const call: Call = (command, ...args) => client.call(command, name, ...args);
  const { value, error } = useLoad(
    () => Promise.all([call<Plain>(info), question && find === '' ? undefined : rows(call, toByteString(find))]),
    [find, revision],
    followMs,
  );
  const [parameters, answers] = value ?? [];
  const facts = pairsIn<string | null>(typeof parameters === 'string' ? ['Entries', parameters] : parameters);
  return (
    <>
      <Facts
        facts={Object.fromEntries(
          facts.map(([fact, text]) => [
            fact[0].toUpperCase() + fact.slice(1),
            /^\d+$/.test(text ?? '') ? numberText(Number(text)) : (text ?? 'None'),
          ]),
        )}
      />
      {question && (
        <div class="toolbar">
          <SearchBox label={question} value={find} onChange={(text) => go({ find: text || undefined }, 'replace')} />
        </div>
      )}
      <Problem error={error} />
      {answers && (
        <Table
          label="Answers"
          columns={[
            { title: columns[0], kind: 'data' },
            { title: columns[1], kind: 'number' },
          ]}
          rows={answers.map(([item, answer]) => [shown(item), answer])}
        />
      )}
    </>
  );
}
