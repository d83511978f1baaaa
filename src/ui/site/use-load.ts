import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Refusal } from '../../remote/plain-reply.ts';

export interface Loaded<Value> {
  /** The last that was loaded. It stays while the next is on its way, and after a failure. */
  readonly value: Value | undefined;
  readonly error: Error | undefined;
  /** Whether the value is yet to follow a change of the inputs. */
  readonly isLoading: boolean;
  reload(): void;
}

const RETRY_MS = 1500;

/** Whether trying again later may help. */
function isPassing(error: Error): boolean {
  return (
    !(error instanceof Refusal) || /^(LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|MOVED|ASK) /.test(error.message)
  );
}

/** Loads a value when the inputs change, every `everyMs` if that is given, and again after a failure that may pass. */
export function useLoad<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  inputs: readonly unknown[],
  everyMs?: number,
): Loaded<Value> {
  const [state, setState] = useState<Omit<Loaded<Value>, 'reload'>>({
    value: undefined,
    error: undefined,
    isLoading: true,
  });
  const [round, setRound] = useState(0);
  const latestLoad = useRef(load);
  latestLoad.current = load;
  useLayoutEffect(() => {
    const stale = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const attempt = async (): Promise<void> => {
      const outcome = await latestLoad.current(stale.signal).then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error }),
      );
      if (stale.signal.aborted) return;
      setState((before) => ({ ...before, ...outcome, isLoading: false }));
      const delayMs = outcome.error ? (isPassing(outcome.error) ? RETRY_MS : undefined) : everyMs;
      if (delayMs !== undefined) timer = setTimeout(attempt, delayMs);
    };
    setState((before) => (before.isLoading ? before : { ...before, isLoading: true }));
    void attempt();
    return () => {
      stale.abort();
      clearTimeout(timer);
    };
  }, [...inputs, everyMs, round]);
  return { ...state, reload: useCallback(() => setRound((before) => before + 1), []) };
}
