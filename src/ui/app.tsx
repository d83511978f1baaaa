import type { ComponentChildren, ComponentType, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Backend } from '../remote/backend/backend.ts';
import { Analysis } from './analysis/analysis.tsx';
import { Console } from './console/console.tsx';
import { Indexes } from './indexes/indexes.tsx';
import { KeyBrowser } from './keys/key-browser.tsx';
import { Live } from './live/live.tsx';
import { Outage, ServerBar } from './server-bar.tsx';
import { hashOf, useHashPlace } from './site/place.ts';
import { useShortcuts } from './site/shortcut.ts';
import { Connected, useSite } from './site/site.tsx';
import { Topology } from './topology/topology.tsx';
import { Icon, type IconName } from './widgets/icon.tsx';
import './shell.css';

export interface Screen {
  /** Its name in the address. */
  readonly id: string;
  readonly title: string;
  readonly icon: IconName;
  readonly View: ComponentType;
  /** For a screen that is not about the server, and so has no bar that names it. */
  readonly standsAlone?: boolean;
}

export const SCREENS: readonly Screen[] = [
  { id: 'keys', title: 'Keys', icon: 'key', View: KeyBrowser },
  { id: 'indexes', title: 'Indexes', icon: 'search', View: Indexes },
  { id: 'console', title: 'Console', icon: 'console', View: () => <Console /> },
  { id: 'live', title: 'Live', icon: 'pulse', View: Live },
  { id: 'analysis', title: 'Analysis', icon: 'bars', View: Analysis },
  { id: 'topology', title: 'Topology', icon: 'nodes', View: Topology },
];

interface Props {
  readonly backend: Backend;
  /** The first is where a reader starts. */
  readonly screens?: readonly Screen[];
  /** Goes at the end of the navigation. */
  readonly children?: ComponentChildren;
}

/** The whole interface, with its place in the page's address. */
export function App({ backend, screens = SCREENS, children }: Props): VNode {
  return (
    <Connected backend={backend} place={useHashPlace()}>
      <Shell screens={screens}>{children}</Shell>
    </Connected>
  );
}

function Shell({ screens, children }: { screens: readonly Screen[]; children: ComponentChildren }): VNode {
  const { place, go, survey } = useSite();
  const current = screens.find(({ id }) => id === place.screen) ?? screens[0];
  useEffect(() => {
    document.title = `${current.title} · ${survey.name}`;
  }, [current, survey.name]);
  useShortcuts((key) => {
    const screen = screens[Number(key) - 1];
    if (screen) go({ screen: screen.id });
    return screen !== undefined;
  });
  return (
    <div class="shell">
      <nav aria-label="Screens">
        <div class="brand">
          <span class="brand-mark" />
          respite
        </div>
        {screens.map(({ id, title, icon }, at) => (
          <a
            key={id}
            href={hashOf({ ...place, screen: id })}
            aria-current={id === current.id ? 'page' : undefined}
            aria-keyshortcuts={String(at + 1)}
          >
            <Icon name={icon} />
            <span>{title}</span>
            <span class="shortcut" aria-hidden="true">
              {at + 1}
            </span>
          </a>
        ))}
        {children}
      </nav>
      <div class="stage">
        {!current.standsAlone && <ServerBar />}
        {!current.standsAlone && <Outage />}
        <main aria-label={current.title}>
          <current.View />
        </main>
      </div>
    </div>
  );
}
