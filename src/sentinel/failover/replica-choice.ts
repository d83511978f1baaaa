import type { DataNode } from '../monitoring/data-node.ts';
import type { Group } from '../monitoring/group.ts';

/** A replica that lost its master this many `down-after` periods before the master failed is too far behind. */
const MAX_DETACHED_PERIODS = 10;

/** The replica to promote: of those fit for it, the lowest priority, then the most data, then the lowest run ID. */
export function chooseReplica({ master, replicas, options, self }: Group): DataNode | undefined {
  const { timings } = self;
  const nowMs = self.timer.nowMs();
  const maxSilenceMs = 5 * timings['ping-period'];
  const maxReportAgeMs = master.isDown ? maxSilenceMs : 3 * timings['info-period'];
  const outageMs = nowMs - (master.downSinceMs ?? nowMs);
  const maxLinkDownMs = outageMs + MAX_DETACHED_PERIODS * options['down-after-milliseconds'];
  const isFit = ({ isDown, isConnected, contact, report, reportedAtMs }: DataNode): boolean =>
    !isDown &&
    isConnected &&
    report.priority !== 0 &&
    report.linkDownMs <= maxLinkDownMs &&
    nowMs - contact.lastGoodAnswerMs <= maxSilenceMs &&
    nowMs - reportedAtMs <= maxReportAgeMs;
  const byMerit = ({ report: a }: DataNode, { report: b }: DataNode): number =>
    a.priority - b.priority || b.offset - a.offset || (a.runId < b.runId ? -1 : 1);
  return replicas.filter(isFit).sort(byMerit)[0];
}
