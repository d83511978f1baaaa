import type { VNode } from 'preact';
import { SLOT_COUNT } from '../../../src/protocol/slots.ts';
import type { PictureProps } from '../lesson.ts';
import { NodeCard } from '../nodes/node-card.tsx';
import type { GroupView } from '../nodes/sentinel-stage.ts';
import type { Episode } from '../nodes/story.ts';
import type { ClusterView, MemberView } from './cluster-stage.ts';
import type { Labels } from './en.ts';
import './picture.css';

const OPINION_COLOURS = { ok: 'muted', sdown: 'warn', odown: 'bad' };
const SHARD_COLOURS: Readonly<Record<string, string>> = { A: 'series-1', B: 'series-2', C: 'series-3' };
const MAX_RANGES = 4;

export function FailoverPicture({ view, labels }: PictureProps<GroupView | ClusterView, Labels>): VNode {
  return (
    <div class="drawing">
      {'members' in view ? <Cluster members={view.members} labels={labels} /> : <Group view={view} labels={labels} />}
      <Story episodes={view.episodes} labels={labels} />
    </div>
  );
}

function Group({ view: { sentinels, nodes }, labels }: { view: GroupView; labels: Labels }): VNode {
  return (
    <div class="node-grid">
      {sentinels.map((node) => (
        <NodeCard key={node.name} node={node} labels={labels}>
          {node.opinion && (
            <p class={OPINION_COLOURS[node.opinion]}>{labels.opinions[node.opinion](node.master ?? '?')}</p>
          )}
        </NodeCard>
      ))}
      {nodes.map((node) => (
        <NodeCard key={node.name} node={node} labels={labels} />
      ))}
    </div>
  );
}

function Cluster({ members, labels }: { members: readonly MemberView[]; labels: Labels }): VNode {
  const colourOf = ({ name }: MemberView): string => SHARD_COLOURS[name[0]];
  const percent = (slots: number): string => `${(100 * slots) / SLOT_COUNT}%`;
  // Of two claims to a slot the higher epoch wins, so that one is drawn on top.
  const claims = members
    .toSorted((a, b) => a.epoch - b.epoch)
    .flatMap((owner) => owner.slots.map(([first, last]) => ({ owner, first, last })));
  return (
    <>
      <p class="caption">{labels.slotLine}</p>
      <div class="slot-line">
        {claims.map(({ owner, first, last }) => (
          <span
            key={`${owner.name} ${first}`}
            class={`${colourOf(owner)} ${owner.role === 'down' ? 'unserved' : ''} ${first === last ? 'lone-slot' : ''}`}
            style={{ left: percent(first), width: percent(last - first + 1) }}
          >
            <strong>{first === last ? first : owner.name}</strong>
          </span>
        ))}
        {members
          .flatMap(({ migrating }) => migrating)
          .map(({ slot }) => (
            <span key={slot} class="lone-slot warn" style={{ left: percent(slot) }}>
              <strong>{slot}</strong>
            </span>
          ))}
      </div>
      <div class="node-grid by-column">
        {members.map((node) => (
          <NodeCard key={node.name} node={node} labels={labels} colour={colourOf(node)}>
            {node.role === 'master' && (
              <p>
                {node.slots
                  .slice(0, MAX_RANGES)
                  .map(([first, last]) => (first === last ? first : `${first}–${last}`))
                  .join(', ')}
              </p>
            )}
            {node.role === 'master' && <p class="muted">{labels.epoch(node.epoch)}</p>}
            {node.health !== 'ok' && (
              <p class={node.health === 'failed' ? 'bad' : 'warn'}>{labels.health[node.health]}</p>
            )}
            {node.migrating.map(({ slot, to = '?' }) => (
              <p key={slot} class="warn">
                {labels.migrating(slot, to)}
              </p>
            ))}
            {node.importing.map((slot) => (
              <p key={slot} class="warn">
                {labels.importing(slot)}
              </p>
            ))}
          </NodeCard>
        ))}
      </div>
    </>
  );
}

function Story({ episodes, labels }: { episodes: readonly Episode[]; labels: Labels }): VNode {
  return (
    <ol class="story" aria-label={labels.story}>
      {episodes.flatMap(({ action, milestones }, episode) => [
        action && (
          <li key={episode}>
            <span class="caption">0.0 s</span>
            <span class="mono said-action">{action}</span>
          </li>
        ),
        ...milestones.map(({ kind, afterMs, who, subject, logLine }) => (
          <li key={`${episode} ${logLine}`} class="arrives">
            <span class="caption">{action && `${(afterMs / 1000).toFixed(1)} s`}</span>
            <strong>{who.join(' ')}</strong>
            <span>{labels.milestones[kind](subject)}</span>
            <code class="wide-only" title={logLine}>
              {logLine}
            </code>
          </li>
        )),
      ])}
    </ol>
  );
}
