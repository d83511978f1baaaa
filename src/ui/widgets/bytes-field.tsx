import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { fromNotation, isPlainText, type Notation, toNotation } from '../text.ts';
import { Choice } from './controls.tsx';

export interface FieldSpec {
  readonly label: string;
  /** What it starts with, as latin1. */
  readonly value?: string;
  /** 'line' and 'lines' hold any bytes, in a notation of the reader's choice. The others are only text. */
  readonly kind: 'line' | 'lines' | 'number' | 'json';
  readonly placeholder?: string;
}

/** Binary data starts in escapes, so that every byte which the reader leaves alone is saved as it was. */
export function BytesField({
  label,
  value = '',
  kind,
  placeholder,
  onChange,
}: FieldSpec & { onChange: (bytes: string) => void }): VNode {
  const id = useId();
  const hasNotations = kind === 'line' || kind === 'lines';
  const isTall = kind === 'lines' || kind === 'json';
  const [{ notation, text }, setDraft] = useState(() => {
    const first: Notation = !hasNotations || isPlainText(value) ? 'text' : 'escaped';
    return { notation: first as Notation, text: toNotation(value, first) };
  });
  const bytes = fromNotation(text, notation);
  const canBeText = notation === 'text' || (bytes !== undefined && isPlainText(bytes));
  const onInput = (field: HTMLTextAreaElement): void => {
    const typed = fromNotation(field.value, notation);
    field.setCustomValidity(typed === undefined ? 'Write each byte as two hexadecimal digits.' : '');
    setDraft({ notation, text: field.value });
    if (typed !== undefined) onChange(typed);
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea
        id={id}
        class={isTall ? 'tall' : ''}
        rows={1}
        placeholder={placeholder}
        value={text}
        onInput={(event) => onInput(event.currentTarget)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.isComposing || (isTall && !event.ctrlKey && !event.metaKey)) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      {hasNotations && (
        <Choice<Notation>
          label={`Notation of ${label.toLowerCase()}`}
          options={{ ...(canBeText && { text: 'Text' }), escaped: 'Escaped', hex: 'Hex' }}
          value={notation}
          onChange={(next) => bytes !== undefined && setDraft({ notation: next, text: toNotation(bytes, next) })}
        />
      )}
    </div>
  );
}
