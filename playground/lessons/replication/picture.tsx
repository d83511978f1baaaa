import type { VNode } from 'preact';
import { Icon } from '../../../src/ui/widgets/icon.tsx';
import type { PictureProps } from '../lesson.ts';
import { NodeCard } from '../nodes/node-card.tsx';
import type { DataNodeView, GroupView } from '../nodes/sentinel-stage.ts';
import type { Labels } from './en.ts';
import './picture.css';

export function ReplicationPicture({ view, labels }: PictureProps<GroupView, Labels>): VNode {
  const { nodes, sentinels } = view;
  const masters = nodes.filter(({ role }) => role === 'master');
  const lost = nodes.flatMap(({ lostKeys }) => lostKeys);
  const isSplit = [...nodes, ...sentinels].some(({ isCut }) => isCut);
  return (
    <div class="drawing">
      <div class="network">
        {isSplit && <Side view={view} labels={labels} isCut={true} />}
        {isSplit && <div class="severed" />}
        <Side view={view} labels={labels} isCut={false} />
      </div>
      {masters.length > 1 && (
        <div class="notice warn">
          <Icon name="warning" />
          {labels.twoMasters(masters.map(({ name }) => name))}
        </div>
      )}
      {lost.length > 0 && (
        <div class="notice bad">
          <Icon name="warning" />
          {labels.lost(lost)}
        </div>
      )}
    </div>
  );
}

/** The nodes on one side of the cut, with each replica under its master. */
function Side({ view, labels, isCut }: { view: GroupView; labels: Labels; isCut: boolean }): VNode {
  const nodes = view.nodes.filter((node) => node.isCut === isCut);
  const sentinels = view.sentinels.filter((node) => node.isCut === isCut && node.role !== 'down');
  const masterOf = (node: DataNodeView): DataNodeView | undefined =>
    nodes.find(({ name, role }) => role === 'master' && name === node.master);
  const card = (node: DataNodeView): VNode => (
    <NodeCard
      node={node}
      labels={labels}
      isAtRisk={(key) => !view.nodes.some((other) => other !== node && other.keys.includes(key))}
    >
      {node.replicas && (
        <p class={node.replicas.good < node.replicas.needed ? 'bad' : 'muted'}>
          {labels.goodReplicas(node.replicas.good, node.replicas.needed)}
        </p>
      )}
      {node.lostKeys.length > 0 && (
        <ul class="chips discarded">
          {node.lostKeys.map((key) => (
            <li key={key} class="chip gone bad">
              {key}
            </li>
          ))}
        </ul>
      )}
    </NodeCard>
  );
  return (
    <section class={`network-side ${isCut ? 'isolated' : ''}`}>
      {sentinels.length > 0 && (
        <div class="chips">
          <span class="caption">{labels.sentinelsName}</span>
          {sentinels.map(({ name, master, opinion }) => (
            <span key={name} class={`chip ${opinion === 'ok' ? 'muted' : 'warn'}`}>
              {name} → {master}
            </span>
          ))}
        </div>
      )}
      {nodes
        .filter((node) => !masterOf(node))
        .map((root) => (
          <div key={root.name} class="series-1">
            {card(root)}
            <ul class="replicas">
              {nodes
                .filter((node) => masterOf(node) === root)
                .map((node) => (
                  <li key={node.name} class={node.isLinked ? '' : 'unlinked'}>
                    {card(node)}
                  </li>
                ))}
            </ul>
          </div>
        ))}
    </section>
  );
}
