import type { VNode } from 'preact';

/** Strokes on a grid of 24. */
const PATHS = {
  back: 'M19 12H5m6-6-6 6 6 6',
  bars: 'M5 20v-8m7 8V4m7 16V9',
  book: 'M12 7v13M12 7C10 5 7 5 3 5v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2',
  clock: 'M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0m9-5v5l3 2',
  console: 'm5 7 5 5-5 5m8 1h6',
  edit: 'm4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  filter: 'M4 5h16l-6 8v6l-4-2v-4z',
  key: 'M3 15.5a4.5 4.5 0 1 0 9 0 4.5 4.5 0 0 0-9 0m8-3 9-9m-3 3 3 3m-6 0 2 2',
  left: 'm15 6-6 6 6 6',
  lock: 'M5 11h14v9H5zm3 0V8a4 4 0 0 1 8 0v3',
  nodes: 'M9 3h6v5H9zM3 16h6v5H3zm12 0h6v5h-6zm-3-8v4m-6 4v-4h12v4',
  play: 'm7 5 12 7-12 7z',
  plus: 'M12 5v14M5 12h14',
  pulse: 'M3 12h4l3-8 4 16 3-8h4',
  refresh: 'M20 12a8 8 0 1 1-2.5-5.8L20 9m0-5v5h-5',
  right: 'm9 6 6 6-6 6',
  search: 'M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0M15.5 15.5 20 20',
  stop: 'M6 6h12v12H6z',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13m-8 4v5m4-5v5',
  warning: 'M12 4 2.5 20h19zm0 6v4m0 3v.1',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
