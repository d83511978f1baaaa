import { secondsBetween } from '../../engine/clients/client-list.ts';
import type { Connections } from '../../engine/clients/connections.ts';
import { INT32_MAX } from '../../engine/config/core-settings.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer } from '../../engine/config/setting-types.ts';

export const timeout = setting({
  name: 'timeout',
  summary: 'Close a client that has been idle for this many seconds. 0 never does.',
  type: integer(0, INT32_MAX),
  default: 0,
});

export function closeIdleClients(connections: Connections, timeoutSeconds: number): void {
  if (timeoutSeconds === 0) return;
  for (const connection of connections.byId.values()) {
    const { client, transport, lastActiveMs } = connection;
    const isListening = client.wait !== undefined || client.subscriptionCount > 0 || client.isMonitor;
    if (client.kind !== 'normal' || transport.kind === 'memory' || isListening) continue;
    if (secondsBetween(lastActiveMs, connections.tickMs) <= timeoutSeconds) continue;
    connections.log('verbose', 'Closing idle client');
    connection.close();
  }
}
