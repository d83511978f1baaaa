import type { VNode } from 'preact';
import { useSite } from '../site/site.tsx';
import { Choice } from '../widgets/controls.tsx';
import { CommandFeed } from './command-feed.tsx';
import { HotKeys } from './hot-keys.tsx';
import { Overview } from './overview.tsx';
import { PubSub } from './pub-sub.tsx';
import { useSamples } from './samples.ts';
import { SlowLog } from './slow-log.tsx';

const TABS = { charts: 'Charts', slow: 'Slow log', hot: 'Hot keys', commands: 'Commands', pubsub: 'Pub/sub' };
type Tab = keyof typeof TABS;

export function Live(): VNode {
  const { client, place, go } = useSite();
  const tab = (Object.keys(TABS) as Tab[]).find((each) => each === place.tab) ?? 'charts';
  // Here, so that the charts go on while another tab is shown.
  const samples = useSamples();
  const nodes = String(client.nodes);
  return (
    <div class="page">
      <Choice<Tab> label="Live views" options={TABS} value={tab} onChange={(next) => go({ tab: next })} />
      {tab === 'charts' && <Overview {...samples} />}
      {tab === 'slow' && <SlowLog />}
      {tab === 'hot' && <HotKeys key={nodes} />}
      {tab === 'commands' && <CommandFeed />}
      {tab === 'pubsub' && <PubSub />}
    </div>
  );
}
