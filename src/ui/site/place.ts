import { useCallback, useEffect, useState } from 'preact/hooks';

/** Where the reader is: the screen, the database, the key and so on. */
export type Place = Readonly<Record<string, string | undefined>>;

/** Undefined removes an entry. With 'replace', the Back button skips the place that is left. */
export type Go = (changes: Place, history?: 'replace') => void;

/** As in `#/keys?db=2&key=user%3A1`. */
export function hashOf({ screen = '', ...rest }: Place): string {
  const entries = Object.entries(rest).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#/${screen}${entries.length > 0 ? `?${new URLSearchParams(entries)}` : ''}`;
}

function placeInHash(): Place {
  const [, screen, query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(query)), screen: screen || undefined };
}

/** A place that is kept in the page's address, so that a reload, a bookmark and the Back button work. */
export function useHashPlace(): [Place, Go] {
  const [place, setPlace] = useState(placeInHash);
  useEffect(() => {
    const follow = (): void => setPlace(placeInHash());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const go = useCallback<Go>((changes, how) => {
    const hash = hashOf({ ...placeInHash(), ...changes });
    if (hash !== location.hash) history[how === 'replace' ? 'replaceState' : 'pushState'](null, '', hash);
    setPlace(placeInHash());
  }, []);
  return [place, go];
}

/** A place of its own, for a screen that is only a part of a page. */
export function useOwnPlace(start: Place = {}): [Place, Go] {
  const [place, setPlace] = useState(start);
  return [place, useCallback<Go>((changes) => setPlace((before) => ({ ...before, ...changes })), [])];
}
