import { secondsBetween } from '../../engine/clients/client-list.ts';
import type { Connection } from '../../engine/clients/connection.ts';
import { INT32_MAX } from '../../engine/config/core-settings.ts';
import { setting } from '../../engine/config/setting.ts';
import { integer } from '../../engine/config/setting-types.ts';
import type { Engine } from '../../engine/engine.ts';

export const timeout = setting({
  name: 'timeout',
  summary: 'Close a client that has been idle for this many seconds. 0 never does.',
  type: integer(0, INT32_MAX),
  default: 0,
});

const CHECK_PERIOD_MS = 500;
/** Long enough for the loop and the I/O threads to have read what is waiting in the sockets. */
const GRACE_MS = 20;
/** Two ticks that are further apart had a stall between them. */
const STALL_MS = 1100;

/** Closes the clients that have been idle for longer than `timeout`. A stall of the server is not their idleness. */
export function closeIdleClients({
  background,
  config,
  connections,
  timer,
}: Pick<Engine, 'background' | 'config' | 'connections' | 'timer'>): void {
  const seconds = config.of(timeout);
  const isIdle = ({ client, transport, lastActiveMs, requests, state }: Connection): boolean => {
    const isListening = client.wait !== undefined || client.subscriptionCount > 0 || client.isMonitor;
    if (client.kind !== 'normal' || transport.kind === 'memory' || isListening || requests.hasYielded) return false;
    return state !== 'closed' && seconds.value > 0 && secondsBetween(lastActiveMs, connections.tickMs) > seconds.value;
  };

  let lastTick = { timerMs: timer.nowMs(), dataMs: connections.tickMs };
  background.tick.listen(() => {
    const timerMs = timer.nowMs();
    // Activity is dated by the last tick, which for those who were served during a stall is the start of it.
    if (timerMs - lastTick.timerMs > STALL_MS) {
      for (const connection of connections.byId.values())
        if (connection.lastActiveMs >= lastTick.dataMs) connection.lastActiveMs = connections.tickMs;
    }
    lastTick = { timerMs, dataMs: connections.tickMs };
  });

  background.every(CHECK_PERIOD_MS, () => {
    const suspects = seconds.value === 0 ? [] : [...connections.byId.values()].filter(isIdle);
    if (suspects.length === 0) return;
    background.after(GRACE_MS, () => {
      for (const connection of suspects.filter(isIdle)) {
        connections.log('verbose', 'Closing idle client');
        connection.close();
      }
    });
  });
}
