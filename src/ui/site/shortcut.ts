import { useLayoutEffect, useRef } from 'preact/hooks';

/** Hears keys that are pressed outside fields and dialogs. The listener returns whether it has used the key. */
export function useShortcuts(listener: (key: string) => boolean): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const hear = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).closest('input, textarea, select, dialog')) return;
      if (latest.current(event.key)) event.preventDefault();
    };
    addEventListener('keydown', hear);
    return () => removeEventListener('keydown', hear);
  }, []);
}
