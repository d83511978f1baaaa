import type { ComponentChildren, Ref, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

interface ButtonProps {
  readonly icon?: IconName;
  /** The name of a button that shows only its icon. */
  readonly label?: string;
  readonly kind?: 'primary' | 'danger' | 'quiet';
  readonly disabled?: boolean;
  /** Without it, the button submits its form. */
  readonly onClick?: () => void;
  readonly children?: ComponentChildren;
}

export function Button({ icon, label, kind, disabled, onClick, children }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${kind ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface ChoiceProps<Value extends string> {
  readonly label: string;
  /** Each value with its title. */
  readonly options: Readonly<Partial<Record<Value, string>>>;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}

/** A few buttons, of which one is pressed. */
export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>): VNode {
  return (
    <fieldset class="choice" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}

interface SearchProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly inputRef?: Ref<HTMLInputElement>;
  readonly onArrowDown?: () => void;
}

const TYPING_PAUSE_MS = 250;

/** Reports its text on Enter, or when the typing pauses. */
export function SearchBox({ label, value, onChange, inputRef, onArrowDown }: SearchProps): VNode {
  const [text, setText] = useState(value);
  useLayoutEffect(() => setText(value), [value]);
  useLayoutEffect(() => {
    const timer = text === value ? undefined : setTimeout(() => onChange(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'Enter') onChange(text);
    if (key === 'ArrowDown') onArrowDown?.();
  };
  return (
    <div class="search-box">
      <Icon name="search" />
      <input
        ref={inputRef}
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

interface FormProps {
  readonly class?: string;
  /** Takes the text of each field that has a name. */
  readonly onSubmit: (fields: Record<string, string>) => void;
  readonly children: ComponentChildren;
}

export function Form({ class: className = 'toolbar', onSubmit, children }: FormProps): VNode {
  return (
    <form
      class={className}
      autocomplete="off"
      spellcheck={false}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {children}
    </form>
  );
}
