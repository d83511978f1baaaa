import type { VNode } from 'preact';

/** A paragraph, with the words between backticks as code. */
export function Prose({ text }: { text: string }): VNode {
  return (
    <p class="prose">{text.split('`').map((piece, at) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece))}</p>
  );
}
