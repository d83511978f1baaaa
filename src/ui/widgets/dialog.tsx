import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button, Form } from './controls.tsx';
import { Problem } from './states.tsx';

interface Props {
  readonly title: string;
  /** What the button that goes ahead says. */
  readonly action: string;
  readonly isDangerous?: boolean;
  /** The dialog closes once this resolves. If it rejects, the dialog stays and shows why. */
  readonly onSubmit: () => Promise<unknown>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** A modal form. The focus starts in its first field, or else on Cancel, and goes back to where it was. */
export function Dialog({ title, action, isDangerous, onSubmit, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [error, setError] = useState<Error | undefined>(undefined);
  const isBusy = useRef(false);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('textarea, input')?.focus();
  }, []);
  const close = (): void => dialog.current?.close();
  const submit = async (): Promise<void> => {
    if (isBusy.current) return;
    isBusy.current = true;
    await onSubmit().then(close, setError);
    isBusy.current = false;
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <Form class="stack" onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={error} />
        <footer>
          <Button onClick={close}>Cancel</Button>
          <Button kind={isDangerous ? 'danger' : 'primary'}>{action}</Button>
        </footer>
      </Form>
    </dialog>
  );
}

/** The dialog that is open, to be rendered, and what opens one. It closes if its subject changes. */
export function useDialog(subject?: unknown): [VNode | undefined, (make: (close: () => void) => VNode) => void] {
  const [dialog, setDialog] = useState<VNode | undefined>(undefined);
  useLayoutEffect(() => setDialog(undefined), [subject]);
  return [dialog, (make) => setDialog(make(() => setDialog(undefined)))];
}
