import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { TranscriptLine } from '../scripts/stage.ts';
import type { Words } from './words.ts';

export function Transcript({ lines, words }: { lines: readonly TranscriptLine[]; words: Words }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  return (
    <div ref={box} class="replies" role="log" aria-label={words.transcript}>
      {lines.length === 0 && <p class="muted">{words.noReplies}</p>}
      {lines.map(({ kind, text, who }, at) => (
        <pre key={at} class={`said-${kind}`}>
          <span>{kind === 'command' ? `${who ?? ''}> ` : who && `${who}: `}</span>
          <span>{text}</span>
        </pre>
      ))}
    </div>
  );
}
