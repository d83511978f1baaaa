import type { Engine } from '../../engine/engine.ts';
import type { History } from '../history.ts';
import type { Role } from '../role.ts';
import { replBacklogTtl, replPingReplicaPeriod, replTimeout } from '../settings.ts';
import type { Producer } from './producer.ts';
import type { Replicas } from './replicas.ts';

export interface HeartbeatParts extends Pick<Engine, 'background' | 'config' | 'log' | 'pauses' | 'timer'> {
  readonly role: Role;
  readonly history: History;
  readonly producer: Producer;
  readonly replicas: Replicas;
}

/** What a server does for its replicas once a second: pings, timeouts, and freeing a backlog that nobody came back for. */
export function startHeartbeat(parts: HeartbeatParts): void {
  const { background, config, history, log, pauses, producer, replicas, role, timer } = parts;
  let beats = 0;
  background.every(1000, () => {
    replicas.supervise(config.of(replTimeout).value);
    history.backlog?.trim();
    // A replica passes on its master's pings, and keeps its backlog in case it is promoted.
    if (role.master || !history.backlog) return;

    // A failover and a shutdown both need the offset to stand still.
    const mustRest = pauses.isActiveFor('failover') || pauses.isActiveFor('shutdown');
    const isPingDue = ++beats % config.of(replPingReplicaPeriod).value === 0;
    if (isPingDue && !mustRest && replicas.all.length > 0) producer.send(['ping']);

    const ttlSeconds = config.of(replBacklogTtl).value;
    if (replicas.all.length > 0 || ttlSeconds === 0 || timer.nowMs() - replicas.aloneSinceMs <= ttlSeconds * 1000)
      return;
    history.abandon();
    log('notice', `Replication backlog freed after ${ttlSeconds} seconds without connected replicas.`);
  });
}
