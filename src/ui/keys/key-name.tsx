import type { VNode } from 'preact';
import { useSite } from '../site/site.tsx';
import { shown } from '../text.ts';
import { placeOfKey, TYPES } from './key-facts.ts';

export function TypeTag({ type }: { type: string }): VNode {
  const [, tag, colour] = TYPES.get(type) ?? [];
  return (
    <span class={`tag type-tag ${colour ? `series-${colour}` : 'muted'}`}>
      {tag ?? (type === 'none' ? 'gone' : shown(type))}
    </span>
  );
}

/** Leads to a key. By default it is in the database that is shown. */
export function KeyLink({ name, db }: { name: string; db?: number }): VNode {
  const { go } = useSite();
  return (
    <button
      type="button"
      class="link"
      onClick={() => go({ ...placeOfKey(name), ...(db !== undefined && { db: String(db) }) })}
    >
      {shown(name)}
    </button>
  );
}
