import type { VNode } from 'preact';
import { numberText } from '../../remote/analysis/wording.ts';
import { shown } from '../text.ts';

import { LongText } from './long-text.tsx';

const MAX_FIELDS = 50;

/** Names with their values, both as latin1, in running text. */
export function FieldList({ fields }: { fields: readonly (readonly [string, string])[] }): VNode {
  return (
    <div class="field-list">
      {fields.slice(0, MAX_FIELDS).map(([field, value], at) => (
        <span key={at}>
          <span class="muted">{shown(field)}</span> <LongText bytes={value} />
        </span>
      ))}
      {fields.length > MAX_FIELDS && <span class="muted">and {numberText(fields.length - MAX_FIELDS)} more</span>}
    </div>
  );
}
