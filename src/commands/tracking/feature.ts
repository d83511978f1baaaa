import { setting } from '../../engine/config/setting.ts';
import { integer } from '../../engine/config/setting-types.ts';
import type { Feature } from '../../engine/engine.ts';
import { Tracking } from '../../engine/tracking/tracking.ts';
import { INT64_MAX } from '../../protocol/integer.ts';
import { trackingCommands } from './commands.ts';

const trackingTableMaxKeys = setting({
  name: 'tracking-table-max-keys',
  summary:
    'How many keys are remembered for client-side caching. Past it the oldest are invalidated; 0 allows 8,388,608.',
  type: integer(0, INT64_MAX),
  default: 1_000_000,
});

export const clientSideCaching: Feature = {
  settings: [trackingTableMaxKeys],
  install({
    background,
    clientList,
    commands,
    config,
    connections,
    dispatcher,
    executor,
    guards,
    heap,
    info,
    keyspace,
  }) {
    const tracking = new Tracking({ gate: keyspace.gate, background, connections, dispatcher, executor, guards, heap });
    const { trackers, reads, broadcasts } = tracking;
    config.of(trackingTableMaxKeys).bind(reads, 'maxKeys');
    commands.add(
      'connection',
      trackingCommands(tracking, (clientId) => connections.byId.has(clientId)),
    );
    clientList.addFields(({ id }) => ({ redir: trackers.get(id)?.redirectId ?? -1 }));
    clientList.addFlags(({ id }) => {
      const tracker = trackers.get(id);
      return tracker ? `t${tracker.isRedirectBroken ? 'R' : ''}${tracker.mode === 'bcast' ? 'B' : ''}` : '';
    });
    info.add('Clients', () => ({ tracking_clients: trackers.size }));
    info.add('Stats', () => ({
      tracking_total_keys: reads.keyCount,
      tracking_total_items: reads.itemCount,
      tracking_total_prefixes: broadcasts.prefixCount,
    }));
  },
};
