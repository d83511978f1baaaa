import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { useSite } from '../site/site.tsx';
import { useLoad } from '../site/use-load.ts';
import { KeyScan } from './key-scan.ts';

/** A database of up to this many keys is listed again whenever their number changes, and every few seconds. */
const FOLLOWED_KEYS = 1000;
const FOLLOW_MS = 3000;
const MAX_REPEATED_VISITS = 50_000;

interface Listing {
  readonly keys: readonly string[];
  readonly isComplete: boolean;
  readonly visited: number;
  readonly isLoading: boolean;
  readonly error: Error | undefined;
  loadMore(): void;
  /** These two keep the list right after the reader's own change, without losing the pages that were loaded. */
  remember(key: string): void;
  forget(key: string): void;
}

/** The keys that match, as far as they have been scanned. `total` is the size of the database. */
export function useListing(search: string, type: string | undefined, total: number, revision: number): Listing {
  const { client } = useSite();
  const subject = [client, String(client.keyHolders), search, type];
  const isFollowed = total <= FOLLOWED_KEYS;
  const inputs = [...subject, revision, isFollowed && total];
  // A holder, since a followed database gets a new scan each time round.
  const current = useMemo(() => ({ scan: new KeyScan(client, search, type) }), inputs);
  const [found, setFound] = useState({ keys: [] as string[], isComplete: false, visited: 0 });
  useLayoutEffect(() => setFound({ keys: [], isComplete: false, visited: 0 }), subject);
  const publish = ({ keys, isComplete, visited }: KeyScan): void => setFound({ keys: [...keys], isComplete, visited });
  const { isLoading, error, reload } = useLoad(
    async (signal) => {
      // A user who may not ask for INFO sees every database as empty, so the last scan's length counts too.
      if (isFollowed && current.scan.isComplete && current.scan.visited <= MAX_REPEATED_VISITS)
        current.scan = new KeyScan(client, search, type);
      const { scan } = current;
      const show = (): void => void (signal.aborted || publish(scan));
      // The old list of a followed database stays until the new one is whole, so that nothing flickers.
      await scan.fill(signal, () => isFollowed || show()).finally(() => (scan.visited > 0 ? show() : undefined));
    },
    [current],
    isFollowed ? FOLLOW_MS : undefined,
  );
  const change = (action: (scan: KeyScan) => void): void => {
    action(current.scan);
    if (current.scan.visited > 0) publish(current.scan);
  };
  return {
    ...found,
    isLoading,
    error,
    loadMore() {
      current.scan.wantMore();
      reload();
    },
    remember: (key) => change(({ keys }) => keys.add(key)),
    forget: (key) => change(({ keys }) => keys.delete(key)),
  };
}
