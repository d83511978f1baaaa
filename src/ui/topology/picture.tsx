import type { ComponentChildren, VNode } from 'preact';
import { countSlots, SLOT_COUNT } from '../../protocol/slots.ts';
import { bytesText, countText, numberText } from '../../remote/analysis/wording.ts';
import type { NodeFacts } from '../../remote/backend/backend.ts';
import './topology.css';

interface Props {
  readonly nodes: readonly NodeFacts[];
  /** Goes at the foot of a node's box. */
  readonly extra?: (node: NodeFacts) => ComponentChildren;
}

const COLOURS = 6;
const MAX_RANGES = 3;

/** The slots, the sentinels, and each master with its replicas under it. */
export function TopologyPicture({ nodes, extra }: Props): VNode {
  const sentinels = nodes.filter(({ role }) => role === 'sentinel');
  // In the order of their slots, so that a shard keeps its place and colour through a failover.
  const roots = rootsAmong(nodes.filter(({ role }) => role !== 'sentinel')).sort(
    (a, b) =>
      (a.slots[0]?.[0] ?? SLOT_COUNT) - (b.slots[0]?.[0] ?? SLOT_COUNT) || Number(!!a.problem) - Number(!!b.problem),
  );
  const colourOf = (root: NodeFacts): string => `series-${(roots.indexOf(root) % COLOURS) + 1}`;
  const branch = (node: NodeFacts): VNode => {
    const replicas = nodes.filter(
      (each) => each.role === 'replica' && each.master === node.address && !roots.includes(each),
    );
    return (
      <>
        <NodeBox node={node}>{extra?.(node)}</NodeBox>
        {replicas.length > 0 && (
          <ul class="replicas" aria-label={`Replicas of ${node.address}`}>
            {replicas.map((replica) => (
              <li key={replica.address} class={replica.isLinked ? '' : 'unlinked'}>
                {branch(replica)}
              </li>
            ))}
          </ul>
        )}
      </>
    );
  };
  return (
    <div class="picture">
      {roots.some(({ slots }) => slots.length > 0) && <SlotBar owners={roots} colourOf={colourOf} />}
      {sentinels.length > 0 && (
        <section class="sentinels" aria-label="Sentinels">
          {sentinels.map((node) => (
            <NodeBox key={node.address} node={node}>
              {extra?.(node)}
            </NodeBox>
          ))}
        </section>
      )}
      <div class="shards">
        {roots.map((root) => (
          <div key={root.address} class={`shard ${colourOf(root)}`}>
            {branch(root)}
          </div>
        ))}
      </div>
    </div>
  );
}

/** Masters, and replicas from which no chain of masters leads to one. */
function rootsAmong(nodes: readonly NodeFacts[]): NodeFacts[] {
  const masterOf = (node: NodeFacts | undefined): NodeFacts | undefined =>
    node?.role === 'replica' ? nodes.find(({ address }) => address === node.master) : undefined;
  return nodes.filter((node) => {
    let above = masterOf(node);
    if (!above) return true;
    for (let steps = 0; above && above !== node && steps < nodes.length; steps++) above = masterOf(above);
    return above === node;
  });
}

function SlotBar({ owners, colourOf }: { owners: readonly NodeFacts[]; colourOf: (node: NodeFacts) => string }): VNode {
  const served = Math.min(SLOT_COUNT, countSlots(owners.flatMap(({ problem, slots }) => (problem ? [] : slots))));
  const summary =
    served === SLOT_COUNT
      ? `All ${numberText(SLOT_COUNT)} slots are served`
      : `${countText(SLOT_COUNT - served, 'slot')} without a working master`;
  return (
    <div class="slots">
      <svg viewBox={`0 0 ${SLOT_COUNT} 1`} preserveAspectRatio="none" role="img" aria-label="Slots">
        {owners.flatMap((owner) =>
          owner.slots.map(([first, last]) => (
            <rect
              key={`${owner.address} ${first}`}
              class={`${colourOf(owner)} ${owner.problem ? 'unserved' : ''}`}
              x={first}
              width={last - first + 1}
              height={1}
            >
              <title>{`${first}–${last}: ${owner.address}`}</title>
            </rect>
          )),
        )}
      </svg>
      <span>0</span>
      <span class={served === SLOT_COUNT ? '' : 'bad'}>{summary}</span>
      <span>{SLOT_COUNT - 1}</span>
    </div>
  );
}

function NodeBox({ node, children }: { node: NodeFacts; children: ComponentChildren }): VNode {
  const { address, role, problem, warning, master, isLinked, lagBytes, slots, moves, keys, memoryBytes } = node;
  const keyCount = Object.values(keys).reduce((sum, count) => sum + count, 0);
  const ranges = slots.slice(0, MAX_RANGES).map(([first, last]) => (first === last ? first : `${first}–${last}`));
  const isTroubled = warning !== undefined || isLinked === false;
  return (
    <article class={`node ${role} ${problem ? 'down' : ''}`} aria-label={`${role} ${address}`}>
      <header>
        <span class={`dot ${problem ? 'bad' : isTroubled ? 'warn' : 'good'}`} />
        <strong class="mono">{address}</strong>
        <span class="tag">{role}</span>
      </header>
      {problem && (
        <p class="bad" title={problem}>
          Not answering{warning && ` · ${warning}`}
        </p>
      )}
      {!problem && warning && <p class="warn">{warning[0].toUpperCase() + warning.slice(1)}</p>}
      {!problem && role !== 'sentinel' && (
        <p>
          {countText(keyCount, 'key')} · {bytesText(memoryBytes)}
        </p>
      )}
      {role === 'sentinel' && master && <p>Watches {master}</p>}
      {slots.length > 0 && (
        <p>
          Slots {ranges.join(', ')}
          {slots.length > MAX_RANGES && ', …'} ({numberText(countSlots(slots))})
        </p>
      )}
      {moves.slice(0, MAX_RANGES).map(({ slot, to }) => (
        <p key={slot} class="warn">
          Moving slot {slot} to {to}
        </p>
      ))}
      {!problem &&
        role === 'replica' &&
        (isLinked ? (
          <p>{lagBytes === undefined ? 'Linked' : `Lag ${bytesText(lagBytes)}`}</p>
        ) : (
          <p class="warn">Link to {master ?? 'its master'} is down</p>
        ))}
      {children}
    </article>
  );
}
