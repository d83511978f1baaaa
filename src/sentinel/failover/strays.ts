import type { DataNode } from '../monitoring/data-node.ts';

/** If a replica was promoted by another sentinel, this many hello periods are enough to hear of it. */
const HELLO_PERIODS = 4;

/**
 * Brings back a replica that acts as a master, such as the old master after a failover, or that follows another.
 * This sentinel's view may be the stale one, so it first waits for longer than news would take.
 */
export function recallIfStray(replica: DataNode): void {
  const { failover, master, options, self } = replica.group;
  if (failover || replica.follows(master.address)) return;
  const nowMs = self.timer.nowMs();
  const isMasterSound =
    !master.isDown && master.report.role === 'master' && nowMs - master.reportedAtMs < 2 * self.timings['info-period'];
  const actsAsMaster = replica.report.role === 'master';
  const patienceMs = actsAsMaster ? HELLO_PERIODS * self.timings['publish-period'] : options['failover-timeout'];
  const settledSinceMs = Math.max(replica.lastDownMs, replica.roleSinceMs, replica.placeSinceMs);
  if (!isMasterSound || nowMs - settledSinceMs <= patienceMs) return;
  replica.replicate(master.address);
  // A server that does not obey is not told again at once.
  replica.placeSinceMs = nowMs;
  replica.tell('notice', actsAsMaster ? '+convert-to-slave' : '+fix-slave-config');
}
