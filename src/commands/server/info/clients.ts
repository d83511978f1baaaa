import type { Connection } from '../../../engine/clients/connection.ts';
import { maxclients } from '../../../engine/config/core-settings.ts';
import type { Feature } from '../../../engine/engine.ts';
import { RecentValues } from './recent-values.ts';

const RECENT_SECONDS = 8;

export const clientsSection: Feature = {
  install({ background, blocking, config, connections, info, watches }) {
    const all = (): Connection[] => [...connections.byId.values()];
    /** Follows the largest of some buffer, over all clients and the last seconds. */
    const followLargest = (bytesOf: (connection: Connection) => number): (() => number) => {
      const recent = new RecentValues(RECENT_SECONDS);
      const largestNow = (): number => all().reduce((most, connection) => Math.max(most, bytesOf(connection)), 0);
      background.every(1000, () => recent.add(largestNow()));
      return () => Math.max(recent.max, largestNow());
    };
    const largestInput = followLargest(({ requests }) => requests.query?.bytes.capacity ?? 0);
    const largestOutput = followLargest(({ unsentBytes }) => unsentBytes);

    info.add('Clients', () => ({
      connected_clients: all().filter(({ client }) => client.kind !== 'replica').length,
      maxclients: config.of(maxclients).value,
      client_recent_max_input_buffer: largestInput(),
      client_recent_max_output_buffer: largestOutput(),
      blocked_clients: blocking.clientCount,
      watching_clients: watches.clientCount,
      clients_in_timeout_table: blocking.timedClientCount,
      total_watched_keys: watches.keyCount,
      total_blocking_keys: blocking.keys.size,
      total_blocking_keys_on_nokey: blocking.countKeysAwaitingDeletion(),
    }));
  },
};
