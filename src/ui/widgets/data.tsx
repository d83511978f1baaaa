import type { ComponentChildren, VNode } from 'preact';

export interface Column {
  readonly title: string;
  /** 'number' is narrow and set right, 'narrow' takes only the room it needs, and 'data' is a key or a value. */
  readonly kind?: 'number' | 'narrow' | 'data' | 'actions';
  /** Left out on a narrow screen. */
  readonly isMinor?: boolean;
}

interface TableProps {
  readonly label: string;
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly ComponentChildren[])[];
}

export function Table({ label, columns, rows }: TableProps): VNode {
  const classes = columns.map(({ kind = '', isMinor }) => (isMinor ? `${kind} wide-only` : kind));
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }, at) => (
              <th key={title} class={classes[at]}>
                {kind === 'actions' ? <span class="unseen">{title}</span> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {columns.map(({ title }, at) => (
                <td key={title} class={classes[at]}>
                  {cells[at]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Names with their values, side by side. One without a value is left out. */
export function Facts({
  facts,
  kind = '',
}: {
  facts: Readonly<Record<string, ComponentChildren>>;
  kind?: '' | 'tiles';
}): VNode {
  return (
    <dl class={`facts ${kind}`}>
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A bar that is filled to a share from 0 to 1. */
export function Meter({ share }: { share: number }): VNode {
  return (
    <span class="meter">
      <span style={{ width: `${100 * share}%` }} />
    </span>
  );
}
