import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { bytesText } from '../../remote/analysis/wording.ts';
import { shown } from '../text.ts';

const FIRST_BYTES = 300;
const STEP_BYTES = 64 * 1024;

/** The start of a value, given as latin1, with a button for more of it. */
export function LongText({ bytes }: { bytes: string }): VNode {
  const [limit, setLimit] = useState(FIRST_BYTES);
  return (
    <>
      {shown(bytes, limit)}
      {bytes.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit + STEP_BYTES)}>
          {` ${bytesText(bytes.length - limit)} more`}
        </button>
      )}
    </>
  );
}
