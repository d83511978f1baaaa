import type { Cluster, Redis } from 'ioredis';

/**
 * ioredis-mock is connected as soon as it is made, so its users send commands at once, even with
 * `enableOfflineQueue: false`. Those wait for the first connection, and the option holds from then on.
 */
export function queueUntilConnected(client: Redis | Cluster): void {
  const { options, sendCommand, status } = client;
  if (options.enableOfflineQueue || status === 'wait') return;
  let isFirst = true;
  for (const event of ['ready', 'close'])
    client.once(event, () => {
      isFirst = false;
    });
  client.sendCommand = (...args: unknown[]) => {
    if (!isFirst) return Reflect.apply(sendCommand, client, args);
    options.enableOfflineQueue = true;
    try {
      return Reflect.apply(sendCommand, client, args);
    } finally {
      options.enableOfflineQueue = false;
    }
  };
}
