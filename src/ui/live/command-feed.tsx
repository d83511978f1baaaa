import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toByteString } from '../../protocol/bytes.ts';
import { countText } from '../../remote/analysis/wording.ts';
import { useSite } from '../site/site.tsx';
import { clockText } from '../text.ts';
import { Button, SearchBox } from '../widgets/controls.tsx';
import { Card, Table } from '../widgets/data.tsx';
import { Empty, Problem } from '../widgets/states.tsx';
import { CommandText } from './command-text.tsx';
import { type MonitorLine, parseMonitorLine } from './monitor-line.ts';
import { useFeed } from './use-feed.ts';

/** What this page, replicas and sentinels send every second. */
const POLLING = /^(info|ping|replconf|cluster nodes|pubsub numsub __sentinel__:hello|publish __sentinel__:hello)( |$)/i;

export function CommandFeed(): VNode {
  const { client, place, go } = useSite();
  const [isOn, setOn] = useState(false);
  const [showsPolling, setShowsPolling] = useState(false);
  const { only = '' } = place;
  const isWanted = ({ words }: MonitorLine): boolean => {
    const text = words.join(' ');
    return (showsPolling || !POLLING.test(text)) && text.toLowerCase().includes(toByteString(only).toLowerCase());
  };
  const { rows, skipped, error, clear } = useFeed(
    isOn ? { nodes: client.nodes, command: ['MONITOR'] } : undefined,
    ({ reply }) => {
      const line = parseMonitorLine(reply);
      return line && isWanted(line) ? line : undefined;
    },
  );
  const lines = rows.filter(isWanted);
  return (
    <Card
      title="Commands"
      aside={skipped > 0 && <span class="warn small">{countText(skipped, 'command')} came too fast to be shown.</span>}
    >
      <div class="toolbar">
        <Button icon={isOn ? 'stop' : 'play'} kind={isOn ? undefined : 'primary'} onClick={() => setOn(!isOn)}>
          {isOn ? 'Stop' : 'Start'}
        </Button>
        <SearchBox
          label="Filter commands"
          value={only}
          onChange={(text) => go({ only: text || undefined }, 'replace')}
        />
        <label class="inline-field">
          <input type="checkbox" checked={showsPolling} onChange={() => setShowsPolling(!showsPolling)} />
          Show INFO and PING
        </label>
        <span class="spacer" />
        <Button disabled={rows.length === 0} onClick={clear}>
          Clear
        </Button>
      </div>
      <Problem error={error} />
      {lines.length > 0 ? (
        <Table
          label="Commands"
          columns={[
            { title: 'Time', kind: 'narrow' },
            { title: 'Command', kind: 'data' },
            { title: 'DB', kind: 'number', isMinor: true },
            { title: 'Client', kind: 'narrow', isMinor: true },
          ]}
          rows={lines.map(({ atMs, words, db, client: address }) => [
            `${clockText(atMs)}.${String(Math.floor(atMs) % 1000).padStart(3, '0')}`,
            <CommandText key="words" words={words} />,
            db,
            address,
          ])}
        />
      ) : (
        <Empty icon="pulse" title={isOn ? 'Waiting for commands' : 'See every command as it runs'}>
          This uses MONITOR, which slows a busy server while it is on.
        </Empty>
      )}
    </Card>
  );
}
