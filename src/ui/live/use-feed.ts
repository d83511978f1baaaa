import { useState } from 'preact/hooks';
import type { FeedBatch, FeedRequest } from '../../remote/backend/backend.ts';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';

export interface Feed<Row> {
  /** The newest first. */
  readonly rows: readonly Row[];
  /** How many came too fast to be looked at. */
  readonly skipped: number;
  /** Why it has stopped for now. It starts again by itself. */
  readonly error: Error | undefined;
  clear(): void;
}

const MAX_ROWS = 200;

/** Listens while there is a request, and keeps the last rows that its replies make. */
export function useFeed<Row>(
  request: FeedRequest | undefined,
  rowOf: (item: FeedBatch['items'][number]) => Row | undefined,
): Feed<Row> {
  const { backend } = useSite().client;
  const [{ rows, skipped }, setHeard] = useState({ rows: [] as Row[], skipped: 0 });
  const [error, setError] = useState<Error | undefined>(undefined);
  const [latest] = useState({ rowOf });
  latest.rowOf = rowOf;
  useLoad(
    async (signal) => {
      if (!request) return setError(undefined);
      const hear = (batch: FeedBatch): void => {
        const fresh = batch.items
          .flatMap((item) => [latest.rowOf(item)])
          .filter((row) => row !== undefined)
          .reverse();
        setError(undefined);
        setHeard((before) => ({
          rows: [...fresh, ...before.rows].slice(0, MAX_ROWS),
          skipped: before.skipped + batch.skipped,
        }));
      };
      await backend.feed(request, hear, signal).catch((failure: Error) => {
        if (!signal.aborted) setError(failure);
        throw failure;
      });
    },
    [backend, JSON.stringify(request)],
  );
  return { rows, skipped, error, clear: () => setHeard({ rows: [], skipped: 0 }) };
}
