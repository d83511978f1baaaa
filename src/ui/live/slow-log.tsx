import type { VNode } from 'preact';
import { unlessRefused } from '../site/client.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { dateText, microsecondsText, shown } from '../text.ts';
import { Card, Table } from '../widgets/data.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { CommandText } from './command-text.tsx';

type Entry = [id: string, atSeconds: string, microseconds: string, words: string[], client: string, clientName: string];

const MAX_ENTRIES = 128;
const REFRESH_MS = 2000;

export function SlowLog(): VNode {
  const { client } = useSite();
  const { nodes } = client;
  const { value, error } = useLoad(
    async () => {
      const logs = await Promise.all(
        nodes.map(async (node) =>
          (await client.onNode<Entry[]>(node, 'SLOWLOG', 'GET', MAX_ENTRIES)).map((entry) => ({ node, entry })),
        ),
      );
      const setting = await client
        .onNode<string[]>(nodes[0], 'CONFIG', 'GET', 'slowlog-log-slower-than')
        .catch(unlessRefused);
      return {
        entries: logs
          .flat()
          .sort((a, b) => Number(b.entry[1]) - Number(a.entry[1]))
          .slice(0, MAX_ENTRIES),
        threshold: Number(setting?.[1]),
      };
    },
    [client, String(nodes)],
    REFRESH_MS,
  );
  if (error || !value) return <Problem error={error} />;
  const { entries, threshold } = value;
  const rule =
    threshold < 0
      ? 'The slow log is off.'
      : threshold >= 0 && `Commands that took ${microsecondsText(threshold)} or more.`;
  return (
    <Card title="Slow log" aside={<span class="muted small">{rule}</span>}>
      {entries.length === 0 ? (
        <Empty icon="clock" title="No command has been slow" />
      ) : (
        <Table
          label="Slow commands"
          columns={[
            { title: 'When', kind: 'narrow', isMinor: true },
            { title: 'Took', kind: 'number' },
            { title: 'Command', kind: 'data' },
            { title: 'Client', kind: 'narrow', isMinor: true },
            ...(nodes.length > 1 ? [{ title: 'Node', kind: 'narrow' as const }] : []),
          ]}
          rows={entries.map(({ node, entry: [, atSeconds, microseconds, words, address, name] }) => [
            dateText(1000 * Number(atSeconds)),
            microsecondsText(Number(microseconds)),
            <CommandText key="words" words={words} />,
            name ? shown(name) : address,
            node,
          ])}
        />
      )}
    </Card>
  );
}
