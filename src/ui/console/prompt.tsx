import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CommandHelp } from '../../remote/command-help.ts';
import { loadHistory } from './history.ts';

interface Props {
  readonly label: string;
  readonly help: CommandHelp | undefined;
  readonly takesFocus: boolean;
  readonly onSubmit: (line: string) => void;
  /** Returns whether there was anything to stop. */
  readonly onStop: () => boolean;
  readonly children?: ComponentChildren;
}

const MAX_SUGGESTIONS = 8;

/** The line that is being typed, with completion, the command's syntax and the history. */
export function Prompt({ label, help, takesFocus, onSubmit, onStop, children }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [line, setLine] = useState('');
  /** Undefined while the suggestions are hidden. */
  const [chosen, setChosen] = useState<number | undefined>(undefined);
  const recall = useRef<{ lines: string[]; at: number } | undefined>(undefined);
  useLayoutEffect(() => {
    if (takesFocus) input.current?.focus();
  }, [takesFocus]);

  const [candidates, partial] = chosen === undefined || !help ? [[], ''] : help.complete(line);
  const matches =
    partial === '' ? [] : candidates.filter((word) => !/^exit$/i.test(word)).sort((a, b) => a.length - b.length);
  const suggestions = matches.length === 1 && matches[0] === partial ? [] : matches.slice(0, MAX_SUGGESTIONS);
  const completed = (word: string): string => `${line.slice(0, line.length - partial.length)}${word} `;
  const hint = help?.hint(line);

  const show = (text: string): void => {
    setLine(text);
    setChosen(undefined);
  };
  const step = (by: number): void => {
    if (suggestions.length > 0) return setChosen(((chosen ?? 0) + by + suggestions.length) % suggestions.length);
    const lines = recall.current?.lines ?? [...loadHistory(), line];
    const at = Math.max(0, Math.min(lines.length - 1, (recall.current?.at ?? lines.length - 1) + by));
    recall.current = { lines, at };
    show(lines[at]);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, isComposing } = event;
    if (isComposing) return;
    if (key === 'ArrowUp' || key === 'ArrowDown') step(key === 'ArrowUp' ? -1 : 1);
    // With nothing to complete, Tab moves on as it does everywhere.
    else if (key === 'Tab' && !shiftKey && suggestions.length > 0) show(completed(suggestions[chosen ?? 0]));
    else if (key === 'Escape' && suggestions.length > 0) setChosen(undefined);
    else if (key === 'Escape') onStop() || input.current?.blur();
    else if (key === 'Enter' && line.trim() !== '') {
      recall.current = undefined;
      onSubmit(line.trim());
      show('');
    } else return;
    event.preventDefault();
  };

  return (
    <div class="prompt">
      <div id={listId} class="suggestions" role="listbox" aria-label="Completions" hidden={suggestions.length === 0}>
        {suggestions.map((word, at) => (
          <div
            key={word}
            id={`${listId}-${at}`}
            role="option"
            tabIndex={-1}
            aria-selected={at === chosen}
            onMouseDown={(event) => {
              event.preventDefault();
              show(completed(word));
            }}
          >
            <code>{word.toUpperCase()}</code>
            {help?.hint(completed(word))?.name === completed(word).trim().toUpperCase() && (
              <span class="muted">{help.hint(completed(word))?.summary}</span>
            )}
          </div>
        ))}
      </div>
      <div class="prompt-line">
        <span class="mono muted">{label} ›</span>
        <input
          ref={input}
          class="mono"
          role="combobox"
          aria-label="Command"
          aria-controls={listId}
          aria-expanded={suggestions.length > 0}
          aria-activedescendant={suggestions.length > 0 ? `${listId}-${chosen}` : undefined}
          placeholder="Type a command"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          value={line}
          onInput={(event) => {
            recall.current = undefined;
            setLine(event.currentTarget.value);
            setChosen(0);
          }}
          onBlur={() => setChosen(undefined)}
          onKeyDown={onKeyDown}
        />
        {children}
      </div>
      <div class="prompt-hint" role="note" aria-label="Syntax">
        {hint ? (
          <>
            <code>
              <strong>{hint.name}</strong> {hint.syntax}
            </code>{' '}
            <span>{hint.summary}</span>
          </>
        ) : (
          <span>
            <kbd>Tab</kbd> completes · <kbd>↑</kbd> recalls · <kbd>Esc</kbd> stops · <code>help set</code> explains
          </span>
        )}
      </div>
    </div>
  );
}
