import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Button } from '../../src/ui/widgets/controls.tsx';
import { Prose } from './prose.tsx';
import type { Words } from './words.ts';

interface Props {
  readonly script: string;
  readonly original: string;
  readonly words: Words;
  readonly onEdit: (script: string) => void;
  readonly onRun: () => void;
  /** The buttons under it. */
  readonly children: ComponentChildren;
}

/** What a script may say that Redis would not understand. */
const NOTATIONS = {
  repeat: /^\d+ /m,
  target: /^\w+> /m,
  master: /^master> /m,
  action: /^!(?!settle)/m,
  settle: /^!settle/m,
};

export function ScriptEditor({ script, original, words, onEdit, onRun, children }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const used = (Object.keys(NOTATIONS) as (keyof typeof NOTATIONS)[]).filter((name) => NOTATIONS[name].test(original));
  const runOnControlEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onRun();
  };
  const restore = (): void => {
    onEdit(original);
    box.current?.focus();
  };
  return (
    <>
      <textarea
        ref={box}
        aria-label={words.script}
        value={script}
        rows={script.split('\n').length}
        spellcheck={false}
        autocapitalize="off"
        onInput={(event) => onEdit(event.currentTarget.value)}
        onKeyDown={runOnControlEnter}
      />
      {used.length > 0 && (
        <div class="caption script-hints">
          <Prose text={used.map((name) => words.hints[name]).join(' ')} />
        </div>
      )}
      <div class="toolbar">
        {children}
        <span class="spacer" />
        {script !== original && (
          <Button kind="quiet" icon="refresh" onClick={restore}>
            {words.restore}
          </Button>
        )}
      </div>
    </>
  );
}
