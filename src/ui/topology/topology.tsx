import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { countText } from '../../remote/analysis/wording.ts';
import { useSite } from '../site/site.tsx';
import { clockText } from '../text.ts';
import { Card, Table } from '../widgets/data.tsx';
import { changesBetween } from './changes.ts';
import { TopologyPicture } from './picture.tsx';

const MAX_CHANGES = 100;

export function Topology(): VNode {
  const { nodes, isCluster } = useSite().survey;
  const before = useRef(nodes);
  const [changes, setChanges] = useState<string[][]>([]);
  useEffect(() => {
    const fresh = changesBetween(before.current, nodes).map((change) => [clockText(Date.now()), change]);
    before.current = nodes;
    if (fresh.length > 0) setChanges((older) => [...fresh.reverse(), ...older].slice(0, MAX_CHANGES));
  }, [nodes]);
  const counts = ['master', 'replica', 'sentinel'].flatMap((role) => {
    const { length } = nodes.filter((node) => node.role === role);
    return length > 0 ? countText(length, role) : [];
  });
  const title = isCluster ? 'Cluster' : nodes.length > 1 ? 'Replication' : 'One server';
  return (
    <div class="page">
      <Card title={title} aside={<span class="muted small">{counts.join(' · ')}</span>}>
        <TopologyPicture nodes={nodes} />
      </Card>
      <Card title="Changes">
        {changes.length > 0 ? (
          <Table
            label="Changes"
            columns={[{ title: 'Time', kind: 'narrow' }, { title: 'What happened' }]}
            rows={changes}
          />
        ) : (
          <p class="muted">
            Nothing has changed since this screen was opened. Failures, promotions and moved slots will be listed here.
          </p>
        )}
      </Card>
    </div>
  );
}
