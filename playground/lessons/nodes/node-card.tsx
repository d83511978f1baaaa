import type { ComponentChildren, VNode } from 'preact';
import type { NodeLabels } from './en.ts';
import type { NodeView } from './named-nodes.ts';
import './nodes.css';

interface Props {
  readonly node: NodeView;
  readonly labels: NodeLabels;
  /** The class that colours a master. */
  readonly colour?: string;
  /** Keys to draw attention to. */
  readonly isAtRisk?: (key: string) => boolean;
  readonly children?: ComponentChildren;
}

export function NodeCard({ node, labels, colour = 'series-1', isAtRisk, children }: Props): VNode {
  const { name, port, role, isCut, master, isLinked, keys } = node;
  return (
    <article
      class={`named-node is-${role} ${role === 'down' ? 'bad' : role === 'master' ? colour : 'muted'}`}
      aria-label={name}
    >
      <header>
        <strong>{name}</strong>
        <span class="caption wide-only">:{port}</span>
        <span key={role} class="tag arrives">
          {labels.roles[role]}
        </span>
      </header>
      {isCut && <p class="bad">{labels.cutOff}</p>}
      {role === 'replica' && master && (
        <p class={isLinked ? '' : 'warn'}>{isLinked ? labels.follows(master) : labels.unlinked(master)}</p>
      )}
      {children}
      {keys.length > 0 && (
        <ul class="chips">
          {keys.map((key) => (
            <li key={key} class={`chip arrives ${isAtRisk?.(key) ? 'warn' : 'plain-key'}`}>
              {key}
            </li>
          ))}
        </ul>
      )}
    </article>
  );
}
