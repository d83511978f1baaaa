import { runAfter } from '#runtime/timers';

declare const navigator: {
  readonly locks?: {
    request(name: string, options: { signal: AbortSignal }, hold: () => Promise<void>): Promise<void>;
  };
};

/** After a reload, the old page's lock may outlive it for a moment. */
const PATIENCE_MS = 1000;

/**
 * Claims a name among all tabs and workers of the origin, until the page ends or the result is called.
 * Resolves to nothing if another has it.
 */
export function claim(name: string): Promise<(() => Promise<void>) | undefined> {
  return new Promise((resolve, reject) => {
    if (!navigator.locks) throw new Error('only a page served over HTTPS or from localhost can lock it');
    const waiting = new AbortController();
    const cancel = runAfter(PATIENCE_MS, () => waiting.abort());
    const held = navigator.locks.request(name, { signal: waiting.signal }, () => {
      cancel();
      return new Promise((release) =>
        resolve(() => {
          release();
          return held;
        }),
      );
    });
    held.catch((error: unknown) => (waiting.signal.aborted ? resolve(undefined) : reject(error)));
  });
}
